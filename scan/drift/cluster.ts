import { distinct } from '../../domain/lists.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { parseImage } from '../readers/image.ts';
import type { Service } from '../readers/reader.ts';
import { differences, extra, faultIn, hostSource, missing, type Seen, snapshotSource, unusable } from './findings.ts';
import type { Snapshot } from './snapshot.ts';

/** Kubernetes, its distributions and the tools that deploy bring workloads of their own. */
const BUILT_IN = /^(kube-.*|.*-system|argocd|openshift.*|cattle-.*|local-path-storage|tigera-operator)$/;
const DECLARABLE = /^(Deployment|StatefulSet|DaemonSet|CronJob|HelmRelease|Pod)$/;

const isRelease = ({ format }: Service) => format === 'Helm';
const identity = ({ project, workload }: Service) => `${project.path} ${workload?.namespace} ${workload?.name}`;

/** Finds the declared services that a container's workload may be. A chart names its workloads after the release. */
function workloadFinder(services: Service[]) {
  const byName = Map.groupBy(services, ({ workload }) => workload?.name);
  return ({ workload: seen }: Seen): Service[] => {
    if (!seen) return [];
    const named = (name: string) =>
      (byName.get(name) ?? []).filter(
        ({ workload }) => !seen.namespace || (workload?.namespace ?? seen.namespace) === seen.namespace,
      );
    const words = seen.name.split('-');
    const starts = words.map((_, cut) => words.slice(0, words.length - cut).join('-'));
    const asRelease = [...seen.releases, ...starts, seen.name.replace(`${seen.namespace}-`, '')].map((name) =>
      named(name).filter(isRelease),
    );
    return [named(seen.name), ...asRelease].find((found) => found.length > 0) ?? [];
  };
}

/** The services of the cluster that a snapshot is of: the one of its name, or else each cluster's in turn. */
function candidatesFor({ host }: Snapshot, services: Service[]): Service[][] {
  const clusters = new Set(services.flatMap(({ workload }) => workload?.cluster?.toLowerCase() ?? []));
  const of = (cluster: string) =>
    services.filter(({ workload }) => (workload?.cluster?.toLowerCase() ?? cluster) === cluster);
  return clusters.has(host) || clusters.size === 0 ? [of(host)] : [...clusters].map(of);
}

/** A release's values may name an image that the chart does not use, so only namesakes are compared. */
function otherImage(seen: Seen, found: Service[], snapshot: Snapshot): Detected[] {
  const isSame = (service: Service) =>
    isRelease(service)
      ? seen.image && service.image && parseImage(service.image.value).name === parseImage(seen.image).name
      : service.workload?.container === seen.workload?.container;
  const each = found.filter(isSame).map((service) => differences(service, seen, snapshot));
  return each.some((differing) => differing.length === 0) ? [] : (each[0] ?? []);
}

function compare(
  snapshot: Snapshot,
  services: Service[],
  mayBeDeclared: (seen: Seen) => boolean,
): Detected[] | undefined {
  const find = workloadFinder(services);
  const sightings = snapshot.containers.map((seen) => ({ seen, found: find(seen) }));
  const ofWorkload = Map.groupBy(
    sightings.flatMap(({ seen, found }) => found.map((service) => ({ seen, service }))),
    ({ service }) => identity(service),
  );
  const expected = services.filter(({ runs, isPart }) => runs === 'always' && !isPart);
  const namespaces = new Set(sightings.map(({ seen }) => seen.workload?.namespace));
  const kinds = new Set(sightings.map(({ seen }) => seen.workload?.listedAs));
  // Only a list of all namespaces has Kubernetes' own, or several.
  const inView = ({ workload }: Service) =>
    namespaces.size > 1 || namespaces.has(workload?.namespace ?? [...namespaces][0]);
  if (ofWorkload.size === 0 && expected.some(inView)) return undefined;

  // A chart may install no pod, and one that the repository keeps may be installed under any name.
  const wouldShow = (service: Service) =>
    kinds.has(service.workload?.kind) || (kinds.has('Pod') && (!isRelease(service) || service.image !== undefined));
  const absent = expected.flatMap((service) => {
    const seen = ofWorkload.get(identity(service))?.map((each) => each.seen) ?? [];
    const isJudged = seen.length > 0 || (inView(service) && wouldShow(service));
    if (!isJudged || seen.some(({ state }) => state !== 'stopped')) return [];
    return [missing(service, snapshot, seen[0], `${service.workload?.namespace ?? 'workloads'} on ${snapshot.host}`)];
  });

  const charted = new Set(services.filter(isRelease).map(({ workload }) => workload?.namespace ?? workload?.name));
  const isStray = (seen: Seen) => {
    const { kind = '', namespace = '', releases = [] } = seen.workload ?? {};
    const mayBeOfChart = charted.has(namespace) && releases.length === 0 && namespace !== 'default';
    return DECLARABLE.test(kind) && !BUILT_IN.test(namespace) && !mayBeOfChart && !mayBeDeclared(seen);
  };
  const running = sightings.filter(({ seen }) => seen.state === 'running');
  const strays = running.filter(({ seen, found }) => found.length === 0 && isStray(seen));
  return [
    ...absent,
    ...running.flatMap(({ seen, found }) => otherImage(seen, found, snapshot)),
    ...distinct(strays, ({ seen }) => seen.name).map(({ seen }) => extra(seen, snapshot)),
  ];
}

function detect(knowledge: Knowledge): Detected[] {
  const { snapshots, answered, presence } = knowledge;
  const services = knowledge.services.filter(({ workload }) => workload);
  const expected = services.filter(({ runs }) => runs === 'always');
  const clusters = snapshots.filter(({ isCluster }) => isCluster);
  const namesOf = ({ workload }: Seen) => (workload ? [workload.name, ...workload.releases] : []);
  const unread = presence.inSkipped(clusters.flatMap(({ containers }) => containers.flatMap(namesOf)));
  const mayBeDeclared = (seen: Seen) => namesOf(seen).some(unread);

  return clusters.flatMap((snapshot) => {
    answered(snapshotSource(snapshot));
    const fault = faultIn(snapshot, snapshot.host, expected, knowledge);
    if (fault) return [fault];
    const [closest] = candidatesFor(snapshot, services)
      .map((declared) => compare(snapshot, declared, mayBeDeclared))
      .filter((findings) => findings !== undefined)
      .sort((a, b) => a.length - b.length);
    if (closest) answered(hostSource(snapshot));
    const title = `The snapshot of ${snapshot.host} has none of its services; is it of another cluster?`;
    return closest ?? [unusable(snapshot, title, [snapshot.heading], expected)];
  });
}

/** What the manifests declare, against what `kubectl` lists. */
export const cluster: Detector = { name: 'cluster', detect };
