import type { Detected, Detector, Knowledge } from '../detector.ts';
import { placement } from '../placement.ts';
import type { Service } from '../readers/reader.ts';
import {
  differences,
  extra,
  faultIn,
  hostSource,
  misplaced,
  missing,
  type Seen,
  snapshotSource,
  unusable,
} from './findings.ts';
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
function faultOf({ snapshot, host, sightings }: View, expected: Service[], homeOf: HomeOf, knowledge: Knowledge) {
  const fault = faultIn(snapshot, host, expected, knowledge);
  if (fault || expected.length === 0) return fault;
  const first = snapshot.containers.slice(0, 3).map(({ citation }) => citation);
  const known = sightings.filter(({ services }) => services.length > 0);
  if (known.some(({ seen, services }) => seen.swarm || services.some((service) => (homeOf(service) ?? host) === host)))
    return undefined;
  const title = `The snapshot of ${host} has none of its services; is it of ${soleHome(known, homeOf) ?? 'another host'}?`;
  return unusable(snapshot, title, [snapshot.heading, ...first], expected);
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
    // A Swarm sees to its own constraints.
    const here = services.filter((service) => seen.swarm || (homeOf(service) ?? host) === host);
    if (here.length === 0) return [misplaced(first, homeOf(first) ?? '', seen, snapshot)];
    const each = here.map((service) => differences(service, seen, snapshot));
    return each.some((found) => found.length === 0) ? [] : (each[0] ?? []);
  });
}

const isOneNode = ({ containers }: Snapshot) =>
  containers.some(({ swarm }) => swarm) && containers.every(({ swarm }) => swarm?.listing !== 'swarm');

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
  const tasks = sightings.filter(({ seen }) => seen.swarm);
  const swarmed = new Set(tasks.map(({ service }) => service.project.path));
  const nodes = new Set(views.filter(({ snapshot }) => isOneNode(snapshot)));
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
    // The list of one node of a Swarm lacks the tasks that are placed on the others.
    const inSwarm = service.format === 'Swarm' || !siblings || swarmed.has(service.project.path);
    if (nodes.has(view) && inSwarm && !service.host && !service.unit) return [];
    const stack = siblings ? `the stack ${service.project.path}` : `whole stacks on ${home ?? 'the observed hosts'}`;
    const stopped = seen.find((sighting) => sighting.view === view)?.seen;
    return [missing(service, view.snapshot, stopped, down.has(view) ? `host ${view.host}` : stack)];
  });
}

/** Whether a container may belong to a file that was not read. Such a file hides its project's name too. */
function inUnreadFile({ services, files, snapshots, presence }: Knowledge) {
  const isPartial = new Map<string | undefined, boolean>(
    services.map(({ project }) => [project.name, project.partial]),
  );
  const broken = files.unreadable.some(({ path }) => /compose[^/]*\.ya?ml$/.test(path) && files.paths.has(path));
  const namesOf = ({ name, service, unit }: Seen) =>
    [name.replace(/^systemd-/, ''), service ?? [], unit?.replace(/\.service$/, '') ?? []].flat();
  const isInSkipped = presence.inSkipped(snapshots.flatMap(({ containers }) => containers.flatMap(namesOf)));
  // `podman kube play` names a container after its pod.
  const played = new Set(
    services.flatMap(({ workload: pod }) =>
      pod ? [`${pod.name}-${pod.container}`, `${pod.name}-pod-${pod.container}`] : [],
    ),
  );
  return (seen: Seen) =>
    played.has(seen.name) ||
    namesOf(seen).some(isInSkipped) ||
    (isPartial.get(seen.project) ?? (broken && seen.project !== undefined));
}

function detect(knowledge: Knowledge): Detected[] {
  const { answered, notice } = knowledge;
  const services = knowledge.services.filter(({ workload }) => !workload);
  const snapshots = knowledge.snapshots.filter(({ isCluster }) => !isCluster);
  if (snapshots.length === 0) return [];
  const placed = placement(knowledge);
  const isSwarmWide = snapshots.some(({ containers }) => containers.some(({ swarm }) => swarm?.listing === 'swarm'));
  const homeOf: HomeOf = (service) => (isSwarmWide && service.format === 'Swarm' ? undefined : placed(service));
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
    if (isOneNode(snapshot))
      notice(
        `${snapshot.host} is one node of a Swarm. To find services that run nowhere, give \`docker service ls --format json\`.`,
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

/** What compose files and units declare, against what the hosts run. */
export const drift: Detector = { name: 'drift', detect };
