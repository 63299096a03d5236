import { z } from 'zod';
import { describeIssues } from '../../domain/inputs.ts';
import { Unreadable } from '../read/files.ts';
import type { Container } from './snapshot.ts';

const texts = z.record(z.string(), z.string()).nullish();
const PodSpec = z.object({
  containers: z.array(z.object({ name: z.string(), image: z.string().optional() })).optional(),
});
const Template = z.object({ template: z.object({ spec: PodSpec.optional() }).optional() });

const Item = z.object({
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    namespace: z.string().optional(),
    labels: texts,
    annotations: texts,
    ownerReferences: z.array(z.object({ kind: z.string(), name: z.string() })).nullish(),
  }),
  spec: z
    .object({
      ...PodSpec.shape,
      ...Template.shape,
      jobTemplate: z.object({ spec: Template }).optional(),
      replicas: z.number().optional(),
      targetNamespace: z.string().optional(),
    })
    .optional(),
  status: z
    .object({
      phase: z.string().optional(),
      readyReplicas: z.number().optional(),
      availableReplicas: z.number().optional(),
      numberReady: z.number().optional(),
      conditions: z.array(z.object({ type: z.string(), status: z.string() })).nullish(),
      containerStatuses: z
        .array(z.object({ state: z.object({ waiting: z.object({}).optional() }).optional() }))
        .nullish(),
    })
    .optional(),
});
type Item = z.infer<typeof Item>;

const KINDS = /^(Pod|Deployment|StatefulSet|DaemonSet|CronJob|HelmRelease)$/;
const Objects = z.union([
  z.object({ kind: z.string().optional(), apiVersion: z.string().optional(), items: z.array(z.looseObject({})) }),
  z.looseObject({ kind: z.string(), metadata: z.looseObject({}) }).transform((item) => ({ kind: '', items: [item] })),
]);

/** The workload that an object is, or that made it. A Deployment's pods belong to a ReplicaSet with a hash in its name. */
function ownerOf({ kind, metadata }: Item) {
  const owner = metadata.ownerReferences?.[0];
  if (owner?.kind === 'ReplicaSet') return { kind: 'Deployment', name: owner.name.replace(/-[^-]+$/, '') };
  if (owner?.kind === 'Job') return { kind: 'Job', name: owner.name.replace(/-\d{8,}$/, '') };
  if (owner) return owner;
  const hash = metadata.labels?.['pod-template-hash'];
  const [, made] = /^(.+)-[a-z\d]{8,10}-[a-z\d]{5}$/.exec(metadata.name) ?? [];
  const name = hash ? metadata.name.split(`-${hash}-`)[0] : made;
  return kind === 'Pod' && name ? { kind: 'Deployment', name } : { kind, name: metadata.name };
}

function stateOf({ kind, spec, status }: Item): Container['state'] {
  if (!status || Object.keys(status).length === 0 || kind === 'CronJob')
    return spec?.replicas === 0 ? 'stopped' : 'running';
  if (status.phase === 'Succeeded') return 'finished';
  const isUp: Record<string, unknown> = {
    Pod: status.phase === 'Running' && !status.containerStatuses?.some(({ state }) => state?.waiting),
    HelmRelease: !status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'False'),
  };
  return (isUp[kind] ?? status.readyReplicas ?? status.availableReplicas ?? status.numberReady) ? 'running' : 'stopped';
}

function containersOf(value: unknown, index: number): Container[] {
  const { data: item, error } = Item.safeParse(value);
  if (!item) throw new Unreadable(`item ${index + 1} is not a Kubernetes object: ${describeIssues(error)}`);
  const { spec, metadata } = item;
  const { labels, annotations } = metadata;
  const { kind, name } = ownerOf(item);
  const namespace = spec?.targetNamespace ?? metadata.namespace;
  const releases = [
    labels?.['helm.toolkit.fluxcd.io/name'],
    annotations?.['meta.helm.sh/release-name'],
    labels?.['app.kubernetes.io/instance'],
    labels?.release,
  ].filter((release) => release !== undefined);
  const pod = (spec?.jobTemplate?.spec ?? spec)?.template?.spec ?? spec;
  return (pod?.containers ?? [undefined]).map((container) => ({
    name: namespace ? `${namespace}/${name}` : name,
    state: stateOf(item),
    image: container?.image,
    workload: { kind, name, namespace, container: container?.name, releases, listedAs: item.kind },
  }));
}

/** What `kubectl get -o json` prints: a list, or one object. Undefined if it is something else. */
export function parseKubectl(value: unknown): Container[] | undefined {
  const list = Objects.safeParse(value).data;
  if (!list) return undefined;
  // The API's own lists name the kind once.
  const items = list.items.map((item) => ({ kind: list.kind?.replace(/List$/, ''), ...item }));
  const read = items.flatMap((item, index) => (KINDS.test(String(item.kind)) ? containersOf(item, index) : []));
  if (read.length > 0 || items.length === 0) return read;
  throw new Unreadable('it lists no workload; take it with `kubectl get pods --all-namespaces -o json`');
}
