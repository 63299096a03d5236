import type { Citation } from '../../../domain/proposals/proposal.ts';
import { cite, type File } from '../read/files.ts';
import { child, entriesOf, itemsOf, textOf, type Yaml } from '../read/yaml.ts';
import { type Port, parsePort } from './ports.ts';
import { interpolate, type Variables } from './variables.ts';

/** One definition of a service. `extends` and override files stack several, the last on top. */
export interface Layer {
  node: Yaml;
  variables: Variables;
}

export interface Cited<Value> {
  value: Value;
  citations: Citation[];
}

export interface Project {
  name: string;
  /** Its first compose file. */
  path: string;
  /** Some of its files could not be read, so it may have more services. */
  partial: boolean;
}

export interface Service {
  name: string;
  /** Its name, with its project's or folder's where other services share it. */
  label: string;
  project: Project;
  /** The line that declares it. */
  citation: Citation;
  files: File[];
  image?: Cited<string>;
  containerName?: string;
  /** Undefined if one of them needs a variable that only the host has. */
  ports?: Cited<Port>[];
  host?: Cited<string>;
  dependsOn: string[];
  /** `always`: it should be running. `job`: it ends by itself. `optional`: behind a profile, scaled to 0, or in a variant. */
  runs: 'always' | 'job' | 'optional';
  /** It publishes a port, or Docker restarts it even after a clean exit. */
  staysUp: boolean;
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
  return text ? { value: text.trim(), citations: [cite(layer.node.file, layer.node.line), ...citations] } : undefined;
}

/** The topmost value at a path of keys. */
export const setting = (layers: Layer[], ...keys: string[]) => scalar(keys.reduce(descend, layers).at(-1));

function portOf(layer: Layer): Cited<Port> | undefined {
  const long = (key: string) => setting([layer], key);
  const written = scalar(layer) ?? (child(layer.node, 'published') ? long('published') : long('target'));
  const text = textOf(layer.node)
    ? written?.value
    : `${long('published')?.value ?? ''}:${long('target')?.value}/${long('protocol')?.value ?? 'tcp'}`;
  const port = parsePort(text ?? '');
  return written && port && { value: port, citations: written.citations };
}

/** The services that this one waits for until they have ended. */
export const awaitedJobs = (layers: Layer[]) =>
  descend(layers, 'depends_on').flatMap(({ node }) =>
    [...entriesOf(node)]
      .filter(([, need]) => textOf(child(need, 'condition')) === 'service_completed_successfully')
      .map(([name]) => name),
  );

export function readService(
  layers: Layer[],
  known: Pick<Service, 'name' | 'project' | 'citation' | 'host' | 'runs'>,
): Service {
  const ports = items(descend(layers, 'ports')).map(portOf);
  const profiles = items(descend(layers, 'profiles')).map((layer) => scalar(layer)?.value);
  const active = layers.at(-1)?.variables.get('COMPOSE_PROFILES')?.value?.split(',') ?? [];
  const disabled = profiles.length > 0 && !active.some((name) => name === '*' || profiles.includes(name.trim()));
  const replicas = setting(layers, 'deploy', 'replicas') ?? setting(layers, 'scale');
  const restart = setting(layers, 'restart')?.value;
  const runs = restart === 'no' && ports.length === 0 ? 'job' : known.runs;
  return {
    ...known,
    label: known.name,
    files: [...new Set(layers.map(({ node }) => node.file))],
    image: setting(layers, 'image'),
    containerName: setting(layers, 'container_name')?.value,
    ports: ports.every((port) => port !== undefined) ? ports : undefined,
    host: setting(layers, 'x-host') ?? known.host,
    dependsOn: items(descend(layers, 'depends_on')).flatMap(({ node }) => textOf(node) ?? [...entriesOf(node).keys()]),
    runs: disabled || replicas?.value === '0' ? 'optional' : runs,
    staysUp: ports.length > 0 || restart === 'always' || restart === 'unless-stopped',
  };
}
