import { distinct } from '../../../domain/lists.ts';
import type { Citation } from '../../../domain/proposals/proposal.ts';
import type { File } from '../../read/files.ts';
import { child, entriesOf, textOf } from '../../read/yaml.ts';
import { type Cited, descend, items, type Layer, scalar, setting } from './layers.ts';
import { type Port, parsePort, showPort } from '../ports.ts';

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
  /** Undefined if one of them needs a variable that only the host has, or if it uses the host's own network. */
  ports?: Cited<Port>[];
  host?: Cited<string>;
  dependsOn: string[];
  /** `always`: it should be running. `job`: it ends by itself. `optional`: behind a profile, scaled to 0, a provider's, or in a variant. */
  runs: 'always' | 'job' | 'optional';
  /** It publishes a port, or Docker restarts it even after a clean exit. */
  staysUp: boolean;
}

function portOf(layer: Layer): Cited<Port> | undefined {
  const long = (key: string) => setting([layer], key);
  const written = scalar(layer) ?? (child(layer.node, 'published') ? long('published') : long('target'));
  const text = textOf(layer.node)
    ? written?.value
    : `${long('published')?.value ?? ''}:${long('target')?.value}/${long('protocol')?.value ?? 'tcp'}`;
  const port = parsePort(text ?? '');
  return written && port && { value: port, citations: written.citations };
}

function publishedOf(ports: (Cited<Port> | undefined)[], layers: Layer[]): Service['ports'] {
  // On the host's network, Docker discards them.
  if (setting(layers, 'network_mode')?.value === 'host' || !ports.every((port) => port !== undefined)) return undefined;
  return distinct(ports, ({ value }) => showPort(value));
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
  known: Pick<Service, 'name' | 'project' | 'citation' | 'runs'>,
  active: string[],
): Service {
  const ports = items(descend(layers, 'ports')).map(portOf);
  const profiles = items(descend(layers, 'profiles')).map((layer) => scalar(layer)?.value);
  const disabled = profiles.length > 0 && !active.some((name) => name === '*' || profiles.includes(name));
  const replicas = setting(layers, 'deploy', 'replicas') ?? setting(layers, 'scale');
  const restart = setting(layers, 'restart')?.value;
  const runs = restart === 'no' && ports.length === 0 ? 'job' : known.runs;
  return {
    ...known,
    label: known.name,
    files: [...new Set(layers.map(({ node }) => node.file))],
    image: setting(layers, 'image'),
    containerName: setting(layers, 'container_name')?.value,
    ports: publishedOf(ports, layers),
    host: setting(layers, 'x-host') ?? layers.findLast(({ host }) => host)?.host,
    dependsOn: items(descend(layers, 'depends_on')).flatMap(({ node }) => textOf(node) ?? [...entriesOf(node).keys()]),
    runs: disabled || replicas?.value === '0' || descend(layers, 'provider').length > 0 ? 'optional' : runs,
    staysUp: ports.length > 0 || restart === 'always' || restart === 'unless-stopped',
  };
}
