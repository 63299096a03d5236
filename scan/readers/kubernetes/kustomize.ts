import { posix } from 'node:path';
import { type Files, foldersAbove } from '../../read/files.ts';
import { child, itemsOf, textOf, type Yaml } from '../../read/yaml.ts';
import { at, KUSTOMIZATION, kindOf, known, YAML } from './manifests.ts';

const { dirname, join } = posix;
/** A base that more overlays than this share is read for the first of them. */
const MOST_USES = 20;
const DEEPEST = 50;
const CLUSTER = /(?:^|\/)(?:clusters|overlays|environments|envs)\/(?!base\/|common\/)([^/]+)\//;

/** What Kustomize and Flux do to a manifest on its way into a cluster. */
export interface Use {
  namespace?: string;
  cluster?: string;
  prefix: string;
  suffix: string;
  /** Entries of `images`, in the order in which they apply. */
  images: Yaml[];
  /** The patches that may set an image, a port or a number of replicas. */
  patches: string[];
  /** No kustomization lists it, although one lies above it. */
  isSwitchedOff: boolean;
  /** The file at which its way starts. */
  entry: string;
}

/** Leads from a file to the files that it deploys. `spec` holds the changes that it makes to them. */
interface Edge {
  to: string[];
  spec?: Yaml;
  patches: string[];
}

const PATCH_KEYS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];

/** Each manifest file's uses. A file that is only a patch has none. */
export function usesOf(manifests: Map<string, Yaml[]>, files: Files): Map<string, Use[]> {
  const paths = [...manifests.keys()];
  const kustomizations = new Map(paths.filter((path) => KUSTOMIZATION.test(path)).map((path) => [dirname(path), path]));
  const below = Map.groupBy(
    paths.flatMap((path) => foldersAbove(path).map((folder) => ({ folder, path }))),
    ({ folder }) => folder,
  );
  const patchFiles = new Set<string>();

  /** Flux takes every manifest below a folder that has no kustomization, down to the folders that have one. */
  function filesAt(place: string): string[] {
    const target = posix.normalize(place).replace(/(.)\/$/, '$1');
    const own = kustomizations.get(target);
    if (own || YAML.test(target)) return [own ?? target];
    return (below.get(target) ?? []).flatMap(({ path }) => {
      const folders = foldersAbove(path);
      const top = folders.slice(0, folders.indexOf(target)).findLast((folder) => kustomizations.has(folder));
      return top === undefined || kustomizations.get(top) === path ? [path] : [];
    });
  }

  const patchesIn = (spec: Yaml | undefined, dir: string) =>
    PATCH_KEYS.flatMap((key) => itemsOf(child(spec, key)))
      .map((patch) => {
        const path = join(dir, textOf(child(patch, 'path') ?? patch) ?? '');
        if (files.texts.has(path)) patchFiles.add(path);
        const target = known(patch, 'target', 'name');
        return `${target ? `name: ${target}\n` : ''}${textOf(child(patch, 'patch') ?? patch) ?? ''}\n${files.texts.get(path)?.text ?? ''}`;
      })
      .filter((text) => /\b(image|tag|ports?|replicas)\b|\$patch/.test(text));

  function edgesOf(path: string, object: Yaml): Edge[] {
    const [dir, spec] = [dirname(path), child(object, 'spec')];
    if (KUSTOMIZATION.test(path) && !spec) {
      const listed = ['resources', 'bases', 'components'].flatMap((key) => itemsOf(child(object, key)));
      const to = listed.flatMap((entry) => filesAt(join(dir, textOf(entry) ?? '')));
      return [{ to, spec: object, patches: patchesIn(object, dir) }];
    }
    if (kindOf(object) !== 'Kustomization' && kindOf(object) !== 'Application') return [];
    return [spec, at(spec, 'source'), ...itemsOf(at(spec, 'sources'))].flatMap((source) => {
      const target = known(source, 'path');
      const changes = child(source, 'kustomize') ?? spec;
      return target ? [{ to: filesAt(`./${target}`), spec: changes, patches: patchesIn(changes, dir) }] : [];
    });
  }

  const edges = new Map(paths.map((path) => [path, manifests.get(path)?.flatMap((each) => edgesOf(path, each)) ?? []]));
  const uses = new Map<string, Use[]>();

  function visit(path: string, outer: Use, trail: string[]) {
    const earlier = uses.get(path) ?? [];
    if (trail.includes(path) || trail.length > DEEPEST || earlier.length >= MOST_USES) return;
    const use = { ...outer, cluster: outer.cluster ?? CLUSTER.exec(path)?.[1] };
    uses.set(path, [...earlier, use]);
    for (const { to, spec, patches } of edges.get(path) ?? []) {
      // What Flux or Argo CD deploys is built by itself: only a patch of the object that names it can reach it.
      const base = KUSTOMIZATION.test(path)
        ? use
        : { ...use, namespace: undefined, prefix: '', suffix: '', images: [] };
      const namespace =
        known(spec, 'namespace') ?? known(spec, 'targetNamespace') ?? known(spec, 'destination', 'namespace');
      const inner = {
        ...base,
        namespace: base.namespace ?? namespace,
        prefix: base.prefix + (known(spec, 'namePrefix') ?? ''),
        suffix: (known(spec, 'nameSuffix') ?? '') + base.suffix,
        images: [...itemsOf(child(spec, 'images')), ...base.images],
        patches: [...base.patches, ...patches],
      };
      for (const next of to) visit(next, inner, [...trail, path]);
    }
  }

  const listed = new Set([...edges.values()].flat().flatMap(({ to }) => to));
  const start = (path: string) => {
    const above = foldersAbove(path).slice(KUSTOMIZATION.test(path) ? 1 : 0);
    const isSwitchedOff = !listed.has(path) && above.some((folder) => kustomizations.has(folder));
    visit(path, { prefix: '', suffix: '', images: [], patches: [], isSwitchedOff, entry: path }, []);
  };
  for (const path of paths) if (!listed.has(path) && !patchFiles.has(path)) start(path);
  // Flux deploys itself, so its entry point is in a circle.
  for (const path of paths.filter((each) => /gotk-sync/.test(each)).concat(paths))
    if (!uses.has(path) && !patchFiles.has(path)) start(path);
  for (const path of patchFiles) uses.delete(path);
  return uses;
}
