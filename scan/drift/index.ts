import type { Service } from '../readers/compose/service.ts';
import { showDay } from '../decisions/dates.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { placement } from '../placement.ts';
import { differences, extra, hostSource, misplaced, missing, type Seen, snapshotSource, unusable } from './findings.ts';
import { serviceFinder } from './match.ts';
import type { Snapshot } from './snapshot.ts';

type HomeOf = (service: Service) => string | undefined;

/** A snapshot with its containers matched to services. */
interface View {
  snapshot: Snapshot;
  /** The host that it stands for. */
  host: string;
  sightings: { seen: Seen; services: Service[] }[];
}

/** A service that a variant file declares again is still one service. */
const identity = ({ project, name }: Service) => `${project.path} ${name}`;

/** The one host that all of a snapshot's known containers belong on. */
function soleHome(sightings: View['sightings'], homeOf: HomeOf) {
  const homes = new Set(sightings.flatMap(({ services }) => services.map(homeOf)));
  return homes.size === 1 ? [...homes][0] : undefined;
}

/** One finding where the snapshot as a whole says nothing of the services. */
function faultOf({ snapshot, host, sightings }: View, expected: Service[], homeOf: HomeOf, { now, config }: Knowledge) {
  const { heading, date, failure, takenAt, containers } = snapshot;
  const first = containers.slice(0, 3).map(({ citation }) => citation);
  if (failure) return unusable(snapshot, `${host} gave no list of containers: ${failure}`, [heading], expected);
  if (now - takenAt > config.snapshotAge)
    return unusable(snapshot, `The snapshot of ${host} dates from ${showDay(takenAt)}`, [heading, date], []);
  if (expected.length === 0) return undefined;
  if (containers.length === 0) return unusable(snapshot, `The snapshot of ${host} is empty`, [heading], expected);
  const known = sightings.filter(({ services }) => services.length > 0);
  if (known.some(({ services }) => services.some((service) => (homeOf(service) ?? host) === host))) return undefined;
  const title = `The snapshot of ${host} has none of its services; is it of ${soleHome(known, homeOf) ?? 'another host'}?`;
  return unusable(snapshot, title, [heading, ...first], expected);
}

/** What runs, but not as declared. */
function unexpected(
  { snapshot, host, sightings }: View,
  homeOf: HomeOf,
  mayBeDeclared: (seen: Seen) => boolean,
): Detected[] {
  return sightings.flatMap(({ seen, services }) => {
    if (seen.state !== 'running') return [];
    const [first] = services;
    if (!first) return mayBeDeclared(seen) ? [] : [extra(seen, snapshot)];
    const here = services.filter((service) => (homeOf(service) ?? host) === host);
    if (here.length === 0) return [misplaced(first, homeOf(first) ?? '', seen, snapshot)];
    const each = here.map((service) => differences(service, seen, snapshot));
    return each.some((found) => found.length === 0) ? [] : (each[0] ?? []);
  });
}

/** What is declared, and runs nowhere. */
function absent(views: View[], allAnswered: boolean, services: Service[], homeOf: HomeOf): Detected[] {
  const sightings = views.flatMap((view) =>
    view.sightings.flatMap(({ seen, services }) => {
      const here = services.filter((service) => (homeOf(service) ?? view.host) === view.host);
      return (here.length > 0 ? here : services).map((service) => ({ view, seen, service }));
    }),
  );
  const ofService = Map.groupBy(sightings, ({ service }) => identity(service));
  const ofProject = Map.groupBy(sightings, ({ service }) => service.project.path);
  const byHost = new Map(views.map((view) => [view.host, view]));
  const down = new Set(views.filter(({ sightings }) => sightings.every(({ seen }) => seen.state !== 'running')));
  // One `compose ps` cannot see other projects.
  const wide = new Set(
    views.filter(
      ({ snapshot }) => !snapshot.byCompose || new Set(snapshot.containers.map(({ project }) => project)).size > 1,
    ),
  );

  return services.flatMap((service) => {
    const seen = ofService.get(identity(service)) ?? [];
    // `docker stop` and a shutdown give a clean exit too, so one proves no job where several ended and nothing runs.
    const mayHaveFinished = (view: View) =>
      !service.staysUp && (service.runs === 'job' || !down.has(view) || view.sightings.length === 1);
    const isWell = ({ seen: { state }, view }: (typeof seen)[number]) =>
      state === 'running' || (state === 'finished' && mayHaveFinished(view));
    if (service.runs === 'optional' || seen.some(isWell) || (service.runs === 'job' && seen.length === 0)) return [];
    const home = homeOf(service);
    const siblings = ofProject.get(service.project.path)?.[0]?.view;
    const view = home ? byHost.get(home) : (seen[0]?.view ?? siblings ?? (allAnswered ? [...wide][0] : undefined));
    if (!view || !(siblings || wide.has(view))) return [];
    const stack = siblings ? `the stack ${service.project.path}` : `whole stacks on ${home ?? 'the observed hosts'}`;
    const stopped = seen.find((sighting) => sighting.view === view)?.seen;
    return [missing(service, view.snapshot, stopped, down.has(view) ? `host ${view.host}` : stack)];
  });
}

/** Whether a container may belong to a compose file that could not be read. Such a file hides its project's name too. */
function inUnreadFile({ services, files }: Knowledge) {
  const isPartial = new Map<string | undefined, boolean>(
    services.map(({ project }) => [project.name, project.partial]),
  );
  const broken = files.unreadable.some(({ path }) => /compose[^/]*\.ya?ml$/.test(path) && files.paths.has(path));
  return ({ project }: Seen) => isPartial.get(project) ?? (broken && project !== undefined);
}

function detect(knowledge: Knowledge): Detected[] {
  const { services, snapshots, answered } = knowledge;
  if (snapshots.length === 0) return [];
  const homeOf = placement(knowledge);
  const expected = Map.groupBy(
    services.filter(({ runs }) => runs === 'always'),
    homeOf,
  );
  const find = serviceFinder(services);

  const faults: Detected[] = [];
  const views = snapshots.flatMap((snapshot) => {
    const sightings = snapshot.containers.map((seen) => ({ seen, services: find(seen) }));
    const settled = snapshot.named || expected.has(snapshot.host);
    const view = {
      snapshot,
      sightings,
      host: settled ? snapshot.host : (soleHome(sightings, homeOf) ?? snapshot.host),
    };
    const fault = faultOf(
      view,
      expected.get(view.host) ?? expected.get(undefined) ?? (settled ? [] : services),
      homeOf,
      knowledge,
    );
    answered(snapshotSource(snapshot));
    if (fault) faults.push(fault);
    else answered(hostSource(snapshot));
    return fault ? [] : [view];
  });
  const mayBeDeclared = inUnreadFile(knowledge);
  return [
    ...faults,
    ...views.flatMap((view) => unexpected(view, homeOf, mayBeDeclared)),
    ...absent(views, faults.length === 0, services, homeOf),
  ];
}

/** What the compose files declare, against what the hosts run. */
export const drift: Detector = { name: 'drift', detect };
