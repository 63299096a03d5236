import { posix } from 'node:path';
import { distinct } from '../../../domain/lists.ts';
import { child, entriesOf, textOf } from '../../read/yaml.ts';
import { type Port, parsePort, showPort } from '../ports.ts';
import type { Cited, Service } from '../reader.ts';
import { descend, items, type Layer, scalar, setting } from './layers.ts';

/** The keys of `deploy` that Compose by itself has no use for. */
const SWARM_KEYS = ['placement', 'mode', 'update_config', 'labels', 'endpoint_mode'];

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

/** The one node that a Swarm service is held to. */
function nodeOf(layers: Layer[]): Cited<string> | undefined {
  return items(['deploy', 'placement', 'constraints'].reduce(descend, layers)).flatMap((layer) => {
    const constraint = scalar(layer);
    const value = /^node\.hostname ?== ?(\S+)$/.exec(constraint?.value ?? '')?.[1];
    return constraint && value ? [{ ...constraint, value }] : [];
  })[0];
}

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
  const isSwarm = SWARM_KEYS.some((key) => descend(descend(layers, 'deploy'), key).length > 0);
  const isJob = setting(layers, 'deploy', 'mode')?.value.endsWith('-job') || (restart === 'no' && ports.length === 0);
  const runs = isJob ? 'job' : known.runs;
  return {
    ...known,
    label: known.name,
    format: isSwarm ? 'Swarm' : 'Compose',
    folder: posix.dirname(known.citation.path),
    files: [...new Set(layers.map(({ node }) => node.file))],
    image: setting(layers, 'image'),
    containerName: setting(layers, 'container_name')?.value,
    ports: publishedOf(ports, layers),
    host: setting(layers, 'x-host') ?? layers.findLast(({ host }) => host)?.host ?? nodeOf(layers),
    dependsOn: items(descend(layers, 'depends_on')).flatMap(({ node }) => textOf(node) ?? [...entriesOf(node).keys()]),
    runs: disabled || replicas?.value === '0' || descend(layers, 'provider').length > 0 ? 'optional' : runs,
    staysUp: ports.length > 0 || restart === 'always' || restart === 'unless-stopped',
  };
}
