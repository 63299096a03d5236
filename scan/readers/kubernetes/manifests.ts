import { posix } from 'node:path';
import { attempt, type File, type Files } from '../../read/files.ts';
import { TEMPLATE_ENDING } from '../../read/template.ts';
import { child, itemsOf, parseYaml, textOf, type Yaml } from '../../read/yaml.ts';

export const YAML = /\.ya?ml$/i;
export const KUSTOMIZATION = /(^|\/)kustomization\.ya?ml$/i;
/** Parsing is what takes the time, so a file without any of these kinds is passed over. */
const OF_INTEREST =
  /^[ -]{0,4}"?kind"?: *["']?(Deployment|StatefulSet|DaemonSet|Rollout|Pod|CronJob|Job|Service|HelmRelease|HelmChart|Application|Kustomization|Cluster)\b/m;
/** Helm and Jinja, and not a `{{ }}` within a quoted value. */
const TEMPLATED = /^\s*\{[{%]|^\s*(- )?[\w./-]+: +\{\{/m;

export const at = (node: Yaml | undefined, ...keys: string[]) => keys.reduce(child, node);

/** A value that Flux or a template fills in is unknown. */
export function known(node: Yaml | undefined, ...keys: string[]): string | undefined {
  const text = textOf(at(node, ...keys));
  return text && !/\$[{(]|\{\{/.test(text) ? text : undefined;
}

export const kindOf = (object: Yaml) => known(object, 'kind');

/** Whether a file holds manifests only once a template engine has been over it. */
export const isManifestTemplate = ({ path, text }: Pick<File, 'path' | 'text'>) =>
  (TEMPLATE_ENDING.test(path) || (YAML.test(path) && TEMPLATED.test(text) && /(^|\/)templates\//.test(path))) &&
  OF_INTEREST.test(text);

/** The objects of each YAML file that bears on what runs. */
export function readManifests(files: Files): Map<string, Yaml[]> {
  const manifests = new Map<string, Yaml[]>();
  for (const file of files.texts.values()) {
    const { path, text } = file;
    const isManifest = OF_INTEREST.test(text) && /^"?apiVersion"?:/m.test(text) && !isManifestTemplate(file);
    if (!YAML.test(path) || !(isManifest || KUSTOMIZATION.test(path))) continue;
    const documents = attempt(files, path, () => parseYaml(file, { repeatedKeys: 'last wins' })) ?? [];
    manifests.set(
      path,
      documents.flatMap((root) => (kindOf(root) === 'List' ? itemsOf(child(root, 'items')) : [root])),
    );
  }
  return manifests;
}

/** The folder of an app, whose manifests often lie one below. */
export const appFolder = (path: string) =>
  posix.dirname(path).replace(/(\/(app|base|chart|helm|manifests|resources|templates|overlays\/[^/]+))+$/, '');
