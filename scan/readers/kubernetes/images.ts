import { cite } from '../../read/files.ts';
import { child, entriesOf, itemsOf, type Yaml } from '../../read/yaml.ts';
import { UNKNOWN_TAG } from '../image.ts';
import type { Cited } from '../reader.ts';
import { known } from './manifests.ts';

const DEEPEST = 8;
const MOST_NODES = 20_000;

const citationOf = ({ file, line }: Yaml) => cite(file, line);

export function imageAt(node: Yaml | undefined): Cited<string> | undefined {
  const value = known(node);
  return node && value ? { value, citations: [citationOf(node)] } : undefined;
}

/** `image: NAME:TAG`, or the usual mapping. */
function imageInValues(node: Yaml): Cited<string> | undefined {
  const whole = imageAt(node);
  if (whole) return /[:@][^/]+$/.test(whole.value) ? whole : { ...whole, value: `${whole.value}:${UNKNOWN_TAG}` };
  const [name, tag] = [child(node, 'repository') ?? child(node, 'name'), child(node, 'tag')];
  if (!name || !known(name)) return undefined;
  const registry = known(node, 'registry');
  return {
    value: `${registry ? `${registry}/` : ''}${known(name)}:${known(tag) ?? UNKNOWN_TAG}`,
    citations: [tag ?? [], name].flat().map(citationOf),
  };
}

/** The images that a chart's values name, each with the keys above it. Those under `enabled: false` are left out. */
export function imagesInValues(values: Yaml | undefined) {
  const found: { image: Cited<string>; keys: string[] }[] = [];
  // Aliases can make a small file a huge tree.
  let room = MOST_NODES;
  function search(node: Yaml | undefined, keys: string[]) {
    if (--room < 0 || keys.length > DEEPEST || known(node, 'enabled') === 'false') return;
    if (Array.isArray(node?.value)) for (const item of itemsOf(node)) search(item, [...keys, '']);
    for (const [key, inner] of entriesOf(node)) {
      const image = key === 'image' && imageInValues(inner);
      if (image) found.push({ image, keys });
      else search(inner, [...keys, key]);
    }
  }
  search(values, []);
  return found;
}

/** An image after the `images` of kustomizations. */
export const withOverrides = (written: Cited<string> | undefined, overrides: Yaml[]) =>
  overrides.reduce((image, override) => {
    const [, name, version = ''] = /^(.*?)(:[^:/@]*(?:@.*)?|@.*)?$/.exec(image?.value ?? '') ?? [];
    if (!image || name !== known(override, 'name')) return image;
    const [newName, newTag, digest] = ['newName', 'newTag', 'digest'].map((key) => child(override, key));
    const given = [newTag, digest, newName].filter((node) => node !== undefined);
    if (given.some((node) => !known(node))) return undefined;
    const newVersion = (newTag ? `:${known(newTag)}` : '') + (digest ? `@${known(digest)}` : '');
    return {
      value: (known(newName) ?? name) + (newVersion || version),
      citations: [...given.map(citationOf), ...(newVersion ? [] : image.citations)],
    };
  }, written);
