import { z } from 'zod';
import { describeIssues } from '../../domain/inputs.ts';
import { parseJson } from '../../platform/json.ts';
import { Unreadable } from '../read/files.ts';
import { type Port, parsePort } from '../readers/ports.ts';
import { parseKubectl } from './kubectl.ts';
import type { Container, Listing } from './snapshot.ts';

const text = z.string().trim().nullish();
const NAME = /^\/?[a-z\d][\w.-]*$/i;
const STATE =
  /^(running|up|exited|created|restarting|paused|removing|removal|dead|stopped|stopping|initialized|configured|unknown)\b/i;
const number = z.number().nullish();

/** A row of `docker ps`, `docker compose ps` or `podman ps`, in any version. */
const Row = z.object({
  Name: text,
  Names: z.union([text, z.array(z.string())]),
  Image: text,
  Project: text,
  Service: text,
  State: text,
  Status: text,
  ExitCode: number,
  /** Of `docker service ls`. */
  Replicas: text,
  /** Of `docker stack ps`. */
  CurrentState: text,
  /** The container that podman adds to each pod. */
  IsInfra: z.boolean().nullish(),
  Labels: z.union([text, z.record(z.string(), z.string())]),
  Ports: z.union([text, z.array(z.unknown())]),
  Publishers: z.array(z.object({ PublishedPort: number, TargetPort: number, Protocol: text })).nullish(),
});
type Row = z.infer<typeof Row>;

/** Docker joins labels with commas and escapes none, so the text cannot be split. The values wanted here have no comma. */
const labelOf = ({ Labels }: Row, name: string) =>
  typeof Labels === 'string' ? new RegExp(`(?:^|,)${RegExp.escape(name)}=([^,]*)`).exec(Labels)?.[1] : Labels?.[name];
const COMPOSE = 'com.docker.compose';
/** `STACK_SERVICE.SLOT.TASK`. A global service has its node's id for a slot. */
const TASK = /^(.+)\.(?:\d+|[a-z\d]{25})\.[a-z\d]{25}$/;

function swarmOf(row: Row, name: string): Container['swarm'] {
  if (row.Replicas) return { service: name, listing: 'swarm' };
  if (row.CurrentState) return { service: name.replace(/\.[a-z\d]+$/, ''), listing: 'swarm' };
  const service = labelOf(row, 'com.docker.swarm.service.name') ?? TASK.exec(name)?.[1];
  return service ? { service, listing: 'node' } : undefined;
}

function stateOf({ State, Status, ExitCode, Replicas, CurrentState }: Row): Container['state'] {
  if (/^complete|completed\)$/i.test(CurrentState ?? Replicas ?? '')) return 'finished';
  if (Replicas) return Replicas.startsWith('0/') ? 'stopped' : 'running';
  const state = State || Status || CurrentState || 'running';
  if (/^(running|up)\b/i.test(state)) return 'running';
  const exitCode = /\((\d+)\)/.exec(`${state} ${Status}`)?.[1] ?? ExitCode;
  return /^(exited|stopped)/i.test(state) && Number(exitCode ?? 0) === 0 ? 'finished' : 'stopped';
}

function portsOf({ Publishers, Ports }: Row): Port[] | undefined {
  const listed = Publishers?.map((port) => `${port.PublishedPort ?? 0}:${port.TargetPort}/${port.Protocol ?? 'tcp'}`);
  const written = listed ?? (typeof Ports === 'string' ? Ports.split(',') : undefined);
  if (!written) return Publishers === null ? [] : undefined;
  // IPv4 and IPv6 each list the same port.
  const distinct = new Set(written.map((port) => port.replace(/^.*:(?=[\d-]+->)/, '')));
  return [...distinct].flatMap((port) => parsePort(port) ?? []).filter(({ published }) => published);
}

function containerOf(value: unknown, index: number): Container[] {
  const { data: row, error } = Row.safeParse(value);
  if (!row) throw new Unreadable(`entry ${index + 1} is not a container: ${describeIssues(error)}`);
  // With --no-trunc, a container is also listed as `web/db` for each one that links to it.
  const names = [row.Names ?? []].flat().flatMap((each) => each.split(','));
  const name = row.Name?.replace(/^\\_ /, '') ?? names.find((each) => NAME.test(each)) ?? names[0];
  if (!name) throw new Unreadable(`entry ${index + 1} has no "Name" or "Names"`);
  if (!NAME.test(name)) throw new Unreadable(`entry ${index + 1} has a name that no container can have`);
  if (!STATE.test(row.State || row.Status || 'running'))
    throw new Unreadable(`entry ${index + 1} has an unknown state`);
  if (row.IsInfra || labelOf(row, `${COMPOSE}.oneoff`)?.toLowerCase() === 'true') return [];
  const swarm = swarmOf(row, name);
  const container = {
    // A task's id is new at each start.
    name: swarm?.service ?? name.replace(/^\//, ''),
    state: stateOf(row),
    project:
      row.Project ||
      labelOf(row, `${COMPOSE}.project`) ||
      labelOf(row, 'com.docker.stack.namespace') ||
      swarm?.service.split('_')[0],
    service: row.Service || labelOf(row, `${COMPOSE}.service`),
    image: row.Image && row.Image !== '<no image>' ? row.Image : undefined,
    // The routing mesh publishes a task's ports, and not its container.
    ports: swarm && !row.Replicas ? undefined : portsOf(row),
    unit: labelOf(row, 'PODMAN_SYSTEMD_UNIT'),
    swarm,
  };
  return [container];
}

function valuesIn(listing: string): unknown[] {
  const whole = parseJson(listing);
  if (whole !== undefined) return [whole];
  return listing.split('\n').flatMap((line, index) => {
    if (!line.trim()) return [];
    const value = parseJson(line);
    if (value !== undefined) return [value];
    throw new Unreadable(`line ${index + 1} is not JSON; list the containers with \`docker ps --all --format json\``);
  });
}

/** Reads one array, one object a line, or the list of `kubectl`. */
export function parseContainers(listing: string): Listing {
  const values = valuesIn(listing);
  const inCluster = values.length === 1 && parseKubectl(values[0]);
  if (inCluster) return { containers: inCluster, byCompose: false, isCluster: true };
  const rows = values.flat();
  const isOfProject = (row: unknown) =>
    ['Service', 'CurrentState', 'Replicas'].some((key) => Object.hasOwn(Object(row), key));
  return { containers: rows.flatMap(containerOf), byCompose: rows.length > 0 && rows.every(isOfProject) };
}
