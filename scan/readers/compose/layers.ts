import { cite } from '../../read/files.ts';
import { child, itemsOf, textOf, type Yaml } from '../../read/yaml.ts';
import type { Cited } from '../reader.ts';
import { interpolate, type Variables } from './variables.ts';

/** One definition of a service. `include`, `extends` and override files stack several, the last on top. */
export interface Layer {
  node: Yaml;
  variables: Variables;
  /** The folder that its relative paths start from. */
  dir: string;
  /** The `x-host` at the top of its files. */
  host?: Cited<string>;
}

/** What still counts of an attribute: `!reset` clears the layers below, and `!override` replaces them. */
export function descend(layers: Layer[], key: string): Layer[] {
  const found = layers.flatMap((layer) => {
    const node = child(layer.node, key);
    return node ? [{ ...layer, node }] : [];
  });
  const last = found.findLastIndex(({ node }) => node.tag === '!reset' || node.tag === '!override');
  return found.slice(Math.max(0, last)).filter(({ node }) => node.tag !== '!reset');
}

export const items = (layers: Layer[]) =>
  layers.flatMap((layer) => itemsOf(layer.node).map((node) => ({ ...layer, node })));

export function scalar(layer: Layer | undefined): Cited<string> | undefined {
  const template = textOf(layer?.node);
  if (!layer || template === undefined) return undefined;
  const { text, citations } = interpolate(template, layer.variables);
  // Swarm fills in its own templates, such as `{{.Node.Hostname}}`.
  return text && !text.includes('{{')
    ? { value: text.trim(), citations: [cite(layer.node.file, layer.node.line), ...citations] }
    : undefined;
}

/** The topmost value at a path of keys. A key without a value overrides nothing. */
export const setting = (layers: Layer[], ...keys: string[]) =>
  scalar(keys.reduce(descend, layers).findLast(({ node }) => node.value !== null));
