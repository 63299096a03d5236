import { posix } from 'node:path';
import { distinct } from '../../domain/lists.ts';
import { isGeneric, nameKey, namesOf, wordsOf } from '../names.ts';
import { isBacking } from '../products.ts';
import { parseImage } from '../readers/image.ts';
import type { Service } from '../readers/reader.ts';

const HELPER = /^(db|database|cache|broker|worker|cron|scheduler|exporter|sidecar|init|migrat\w+|backups?|socket)$/;
/** What makes a cluster work, and what its own project documents. */
const PLUMBING =
  /\w-system\b|\b(crds?|csi|cni|operator|controller|provisioner|plugin|exporter|webhook|reloader|reflector|descheduler|metrics-server|cert-manager|external-(dns|secrets)|node-feature-discovery|k8s-gateway|system-upgrade|tuppr|kured|multus|spegel|coredns|echo)\b/;

const isHelper = (service: Service) =>
  namesOf(service).some(isBacking) || wordsOf(service.name).some((word) => HELPER.test(word));

const isPlumbing = ({ workload, folder, name }: Service) =>
  workload &&
  (PLUMBING.test(`${folder} ${workload.namespace} ${name}`) ||
    (isGeneric(nameKey(name)) && isGeneric(nameKey(posix.basename(folder)))));

const isNamedAfter = ({ name }: Service, names: Set<string>) =>
  wordsOf(name).some((_, count, words) => count > 0 && names.has(words.slice(0, count).join('')));

/** The services that a stack is there for. `isWhole` says that a doc of the stack is a doc of this service. */
function mainsOf(stack: Service[]): { service: Service; isWhole: boolean }[] {
  const [{ folder }] = stack as [Service];
  const own = folder === '.' ? '' : nameKey(posix.basename(folder));
  const namesake =
    stack.find(({ name }) => nameKey(name) === own) ??
    stack.find((service) => !isHelper(service) && namesOf(service).includes(own));
  if (namesake) return [{ service: namesake, isWhole: true }];

  const names = new Set(stack.filter((service) => !isHelper(service)).map(({ name }) => nameKey(name)));
  const needed = new Set(stack.filter((service) => !isHelper(service)).flatMap(({ dependsOn }) => dependsOn));
  const candidates = stack.filter((service) => !isHelper(service) && !isNamedAfter(service, names));
  const free = candidates.filter(({ name }) => !needed.has(name));
  const mains = [free, candidates, stack].find((some) => some.length > 0) ?? [];
  const isOfStack = ({ name, image }: Service) =>
    own !== '' && [name, parseImage(image?.value ?? '').repository].some((each) => nameKey(each).startsWith(own));
  return mains.map((service) => ({ service, isWhole: mains.length === 1 || isOfStack(service) }));
}

/** The services that need a doc. A database, a worker or a sidecar is a part of its stack, and needs none. */
export function mainServices(services: Service[]) {
  const apps = new Set(
    services
      .filter((service) => !isHelper(service))
      .map(({ name }) => nameKey(name))
      .filter((name) => !isGeneric(name)),
  );
  // In Kubernetes, an app's database often has a folder of its own.
  const isOfApp = (service: Service) => service.workload && isHelper(service) && isNamedAfter(service, apps);
  const own = services.filter((service) => !service.isPart && !isPlumbing(service) && !isOfApp(service));
  const stacks = Map.groupBy(own, ({ format, folder, citation }) =>
    /Compose|Swarm/.test(format) ? citation.path : folder,
  );
  return [...stacks.values()].flatMap((stack) => mainsOf(distinct(stack, ({ name }) => name)));
}
