import type { Citation } from '../../domain/proposals/proposal.ts';
import { showDay } from '../decisions/dates.ts';
import type { Detected, Knowledge } from '../detector.ts';
import { isOtherImage } from '../readers/image.ts';
import { samePort, showPort } from '../readers/ports.ts';
import type { Service } from '../readers/reader.ts';
import type { Snapshot } from './snapshot.ts';

export type Seen = Snapshot['containers'][number];

const type = 'reconciliation';
const SHOWN_SERVICES = 10;

/** The source of findings that rest on a host's containers. One about the snapshot itself has another. */
export const hostSource = ({ host }: Snapshot) => `host:${host}`;
export const snapshotSource = ({ host }: Snapshot) => `snapshot:${host}`;

export function unusable(snapshot: Snapshot, title: string, citations: Citation[], waiting: Service[]): Detected {
  return {
    type,
    source: snapshotSource(snapshot),
    subject: `host ${snapshot.host}`,
    importance: 90,
    citations: [...citations, ...waiting.slice(0, SHOWN_SERVICES).map(({ citation }) => citation)],
    title,
    task: `Check ${snapshot.host} and take a new snapshot of it. Until then, its services cannot be compared with the repository.`,
  };
}

/** The one finding for a snapshot that failed, is stale or is empty. */
export function faultIn(snapshot: Snapshot, host: string, expected: Service[], { now, config }: Knowledge) {
  const { heading, date, failure, takenAt, containers } = snapshot;
  if (failure) return unusable(snapshot, `${host} gave no list of containers: ${failure}`, [heading], expected);
  if (now - takenAt > config.snapshotAge)
    return unusable(snapshot, `The snapshot of ${host} dates from ${showDay(takenAt)}`, [heading, date], []);
  const isEmpty = expected.length > 0 && containers.length === 0;
  return isEmpty ? unusable(snapshot, `The snapshot of ${host} is empty`, [heading], expected) : undefined;
}

/** `where` is the place that is down as a whole, or else the service's stack. */
export function missing(service: Service, snapshot: Snapshot, stopped: Seen | undefined, where: string): Detected {
  const { label, citation } = service;
  return {
    type,
    source: hostSource(snapshot),
    subject: label,
    importance: 75,
    citations: [citation, stopped?.citation ?? snapshot.heading],
    title: `${label} is declared, but ${stopped ? 'has stopped' : 'does not run'} on ${snapshot.host}`,
    task: `Start ${label} where it belongs, or remove it from ${citation.path}.`,
    cause: {
      subject: where,
      title: `Declared services do not run: ${where}`,
      task: 'Start the cited services where they belong, or remove them from the repository.',
    },
  };
}

export function extra({ name, project, citation }: Seen, snapshot: Snapshot): Detected {
  const { host } = snapshot;
  const where = project ? `the project ${project} on ${host}` : host;
  return {
    type,
    source: hostSource(snapshot),
    subject: `${name} on ${host}`,
    importance: 60,
    citations: [citation],
    title: `${name} runs on ${host}, but the repository does not declare it`,
    task: `Declare ${name}, or remove it from ${host}.`,
    cause: {
      subject: `undeclared containers in ${where}`,
      title: `Nothing declares several containers in ${where}`,
      task: `Declare the cited containers, or remove them from ${host}.`,
    },
  };
}

export function misplaced(service: Service, home: string, seen: Seen, snapshot: Snapshot): Detected {
  const { host } = snapshot;
  return {
    type,
    source: hostSource(snapshot),
    subject: service.label,
    importance: 70,
    citations: [service.citation, ...(service.host?.citations ?? []), seen.citation],
    title: `${service.label} belongs on ${home}, but runs on ${host}`,
    task: `Move ${service.label} to ${home}, or declare it for ${host}.`,
    cause: {
      subject: `services of ${home} on ${host}`,
      title: `Several services belong on ${home}, but run on ${host}`,
      task: `Move the cited services to ${home}, or declare them for ${host}.`,
    },
  };
}

/** How a running container differs from its declaration, in image and in ports. */
export function differences({ label, image, ports, citation }: Service, seen: Seen, snapshot: Snapshot): Detected[] {
  const differs = (declared: string, observed: string, citations: Citation[]): Detected => ({
    type,
    source: hostSource(snapshot),
    subject: label,
    importance: 70,
    citations: [...citations, seen.citation],
    title: `${label} is declared with ${declared}, but runs with ${observed} on ${snapshot.host}`,
    task: `Redeploy ${label} on ${snapshot.host}, or change ${citation.path} to what runs.`,
  });
  const found: Detected[] = [];
  if (image && seen.image && isOtherImage(image.value, seen.image))
    found.push(differs(image.value, seen.image, image.citations));
  if (ports && seen.ports) {
    const shown = seen.ports;
    const closed = ports.filter(({ value }) => !shown.some((port) => samePort(value, port)));
    const opened = shown.filter((port) => !ports.some(({ value }) => samePort(value, port)));
    const list = (all: typeof shown) =>
      all.length > 0 ? `port ${all.slice(0, 5).map(showPort).join(', ')}` : 'no published port';
    const citations = closed.length > 0 ? closed.flatMap((port) => port.citations) : [citation];
    if (closed.length + opened.length > 0)
      found.push(differs(list(ports.map(({ value }) => value)), list(shown), citations));
  }
  return found;
}
