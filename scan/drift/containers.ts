import { z } from 'zod';
import { describeIssues } from '../../domain/inputs.ts';
import { parseJson } from '../../platform/json.ts';
import { type Port, parsePort } from '../readers/ports.ts';
import { Unreadable } from '../read/files.ts';

/** All that is kept of a container. Commands and other labels may hold secrets. */
export interface Container {
  name: string;
  state: 'running' | 'finished' | 'stopped';
  project?: string;
  service?: string;
  image?: string;
  /** The published ones; undefined if the listing does not say. */
  ports?: Port[];
}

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
  /** The container that podman adds to each pod. */
  IsInfra: z.boolean().nullish(),
  Labels: z.union([text, z.record(z.string(), z.string())]),
  Ports: z.union([text, z.array(z.unknown())]),
  Publishers: z.array(z.object({ PublishedPort: number, TargetPort: number, Protocol: text })).nullish(),
});
type Row = z.infer<typeof Row>;

/** Docker joins labels with commas and escapes none, so the text cannot be split. The values wanted here have no comma. */
const labelOf = ({ Labels }: Row, name: string) =>
  typeof Labels === 'string'
    ? new RegExp(`(?:^|,)com\\.docker\\.compose\\.${name}=([^,]*)`).exec(Labels)?.[1]
    : Labels?.[`com.docker.compose.${name}`];

function stateOf({ State, Status, ExitCode }: Row): Container['state'] {
  const state = State || Status || 'running';
  if (/^(running|up)\b/i.test(state)) return 'running';
  const exitCode = /\((\d+)\)/.exec(`${state} ${Status}`)?.[1] ?? ExitCode;
  return /^(exited|stopped)/i.test(state) && Number(exitCode ?? 0) === 0 ? 'finished' : 'stopped';
}

function portsOf({ Publishers, Ports }: Row): Port[] | undefined {
  const listed = Publishers?.map((port) => `${port.PublishedPort ?? 0}:${port.TargetPort}/${port.Protocol ?? 'tcp'}`);
  const written = listed ?? (typeof Ports === 'string' ? Ports.split(',') : Publishers === null ? [] : undefined);
  // IPv4 and IPv6 each list the same port.
  const distinct = written && new Set(written.map((port) => port.replace(/^.*:(?=[\d-]+->)/, '')));
  return distinct && [...distinct].flatMap((port) => parsePort(port) ?? []).filter(({ published }) => published);
}

function containerOf(value: unknown, index: number): Container[] {
  const { data: row, error } = Row.safeParse(value);
  if (!row) throw new Unreadable(`entry ${index + 1} is not a container: ${describeIssues(error)}`);
  // With --no-trunc, a container is also listed as `web/db` for each one that links to it.
  const names = [row.Names ?? []].flat().flatMap((each) => each.split(','));
  const name = row.Name ?? names.find((each) => NAME.test(each)) ?? names[0];
  if (!name) throw new Unreadable(`entry ${index + 1} has no "Name" or "Names"`);
  if (!NAME.test(name)) throw new Unreadable(`entry ${index + 1} has a name that no container can have`);
  if (!STATE.test(row.State || row.Status || 'running'))
    throw new Unreadable(`entry ${index + 1} has an unknown state`);
  if (row.IsInfra || labelOf(row, 'oneoff')?.toLowerCase() === 'true') return [];
  const container = {
    name: name.replace(/^\//, ''),
    state: stateOf(row),
    project: row.Project || labelOf(row, 'project'),
    service: row.Service || labelOf(row, 'service'),
    image: row.Image && row.Image !== '<no image>' ? row.Image : undefined,
    ports: portsOf(row),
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

/** Reads one array, or one object a line. `compose ps` names a service in each row, and sees a single project. */
export function parseContainers(listing: string): { containers: Container[]; byCompose: boolean } {
  const rows = valuesIn(listing).flat();
  const containers = rows.flatMap(containerOf);
  return { containers, byCompose: rows.length > 0 && rows.every((row) => Object.hasOwn(Object(row), 'Service')) };
}
