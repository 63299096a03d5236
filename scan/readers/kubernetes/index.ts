import { posix } from 'node:path';
import { distinct } from '../../../domain/lists.ts';
import { cite } from '../../read/files.ts';
import { isArchived } from '../../read/places.ts';
import { child, entriesOf, itemsOf, type Yaml } from '../../read/yaml.ts';
import { parseImage } from '../image.ts';
import { parsePort } from '../ports.ts';
import type { Cited, Reader, Service } from '../reader.ts';
import { imageAt, imagesInValues, withOverrides } from './images.ts';
import { type Use, usesOf } from './kustomize.ts';
import { appFolder, at, kindOf, known, readManifests, YAML } from './manifests.ts';

const TEMPLATE = ['spec', 'template'];
/** Where each kind of workload has its pod. */
const PODS = new Map([
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'Job'].map((kind) => [kind, TEMPLATE] as const),
  ['CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
  ['Pod', []],
]);

/** What an object runs. The first container is its main one. */
interface Contents {
  kind: string;
  containers: { name?: string; image?: Cited<string> }[];
  aliases?: (string | undefined)[];
  ports?: Service['ports'];
}

/** The ports of the Services beside a workload that select its pods. */
function portsOf(pod: Yaml | undefined, neighbours: Yaml[]): Service['ports'] {
  const selects = (object: Yaml) => {
    const selector = [...entriesOf(at(object, 'spec', 'selector'))];
    return (
      selector.length > 0 && selector.every(([key, node]) => known(pod, 'metadata', 'labels', key) === known(node))
    );
  };
  const entries = neighbours.filter(selects).flatMap((object) => itemsOf(at(object, 'spec', 'ports')));
  const ports = entries.flatMap((entry) =>
    [child(entry, 'port'), child(entry, 'nodePort') ?? []].flat().map((node) => {
      const target = known(entry, 'targetPort')?.match(/^\d+$/)?.[0] ?? known(entry, 'port');
      const value = known(node) && parsePort(`${known(node)}:${target}`);
      return node && value ? { value, citations: [cite(node.file, node.line)] } : undefined;
    }),
  );
  return ports.every((port) => port !== undefined) ? ports : undefined;
}

function releaseOf(object: Yaml, chart: string | undefined, values: Yaml | undefined): Contents {
  const name = known(object, 'metadata', 'name') ?? '';
  const all = imagesInValues(values).filter(({ keys }) => !keys.some((key) => /^init/i.test(key)));
  const containers = all.map(({ image }) => ({ name: parseImage(image.value).name, image }));
  const isMain = (index: number) =>
    containers[index]?.name.includes(name) || /^(|.*containers (app|main))$/.test(all[index]?.keys.join(' ') ?? '');
  const main = containers.find((_, index) => isMain(index));
  return {
    kind: 'HelmRelease',
    containers: [main ?? {}, ...containers.filter((each) => each !== main)],
    aliases: [chart],
  };
}

function contentsOf(object: Yaml, neighbours: Yaml[]): Contents | undefined {
  const [kind = '', spec] = [kindOf(object), child(object, 'spec')];
  const place = PODS.get(kind);
  if (place) {
    const pod = at(object, ...place);
    const containers = itemsOf(at(pod, 'spec', 'containers')).map((each) => ({
      name: known(each, 'name'),
      image: imageAt(child(each, 'image')),
    }));
    return { kind, containers, ports: portsOf(pod, neighbours) };
  }
  if (kind === 'HelmRelease') {
    const chart = known(spec, 'chart', 'spec', 'chart') ?? known(spec, 'chartRef', 'name');
    return releaseOf(object, chart, child(spec, 'values'));
  }
  const source = [child(spec, 'source'), ...itemsOf(child(spec, 'sources')), spec].find((each) => known(each, 'chart'));
  if (source && (kind === 'Application' || kind === 'HelmChart'))
    return releaseOf(object, known(source, 'chart'), at(source, 'helm', 'valuesObject'));
  if (kind === 'Cluster' && known(object, 'apiVersion')?.startsWith('postgresql.cnpg.io'))
    return { kind, containers: [{ image: imageAt(child(spec, 'imageName')) }], aliases: ['postgres'] };
  return undefined;
}

function servicesOf(object: Yaml, { kind, containers, aliases = [], ports }: Contents, use: Use): Service[] {
  const [node, spec] = [at(object, 'metadata', 'name'), child(object, 'spec')];
  const name = known(node);
  if (!node || !name) return [];
  const { file } = node;
  // A patch that names no object applies to all that it selects.
  const patches = use.patches.filter((text) => text.includes(name) || !/\bname:/.test(text));
  const isPatched = (word: RegExp) => patches.some((text) => word.test(text));
  const isOff =
    use.isSwitchedOff ||
    known(spec, 'replicas') === '0' ||
    known(spec, 'suspend') === 'true' ||
    isPatched(/\$patch: delete|replicas\W+(value\W+)?0/);
  const namespace =
    known(spec, 'targetNamespace') ??
    known(spec, 'destination', 'namespace') ??
    use.namespace ??
    known(object, 'metadata', 'namespace');
  const runs = kind.endsWith('Job') ? 'job' : 'always';
  return containers.map((container, index) => ({
    name: index === 0 ? name : `${name}-${container.name}`,
    label: name,
    format: kind === 'HelmRelease' ? 'Helm' : 'Kubernetes',
    project: { name, path: file.path, partial: kind === 'HelmRelease' },
    folder: appFolder(file.path),
    citation: cite(file, node.line),
    files: [file],
    image: isPatched(/\b(image|tag)\b/) ? undefined : withOverrides(container.image, use.images),
    aliases:
      index === 0 ? aliases.flatMap((alias) => (alias && alias !== 'app-template' ? posix.basename(alias) : [])) : [],
    ports: index === 0 && !use.patches.some((text) => /\bports?\b/.test(text)) ? ports : undefined,
    dependsOn: [],
    runs: isOff ? 'optional' : runs,
    staysUp: runs === 'always',
    isPart: index > 0,
    isDeployed: !isArchived(use.entry),
    workload: {
      kind,
      name: use.prefix + name + use.suffix,
      namespace,
      container: container.name,
      cluster: use.cluster,
    },
  }));
}

/** Workloads and Helm releases, as Kustomize, Flux and Argo CD deploy them. Charts are not rendered. */
export const kubernetes: Reader = {
  wants: (path) => YAML.test(path),

  read(files) {
    const manifests = readManifests(files);
    const uses = usesOf(manifests, files);
    const exposing = Map.groupBy(
      [...manifests.values()].flat().filter((object) => kindOf(object) === 'Service'),
      ({ file }) => posix.dirname(file.path),
    );
    return [...manifests].flatMap(([path, objects]) =>
      objects.flatMap((object) => {
        const contents = contentsOf(object, exposing.get(posix.dirname(path)) ?? []);
        const all = contents ? (uses.get(path) ?? []).flatMap((use) => servicesOf(object, contents, use)) : [];
        return distinct(all, ({ name, image, workload, runs }) => JSON.stringify([name, image?.value, workload, runs]));
      }),
    );
  },
};
