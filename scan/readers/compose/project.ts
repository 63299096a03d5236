import { posix } from 'node:path';
import { attempt, cite, type Files, Unreadable } from '../../read/files.ts';
import { child, entriesOf, textOf, type Yaml } from '../../read/yaml.ts';
import type { Project, Service } from '../reader.ts';
import { descend, items, type Layer, scalar, setting } from './layers.ts';
import { awaitedJobs, readService } from './service.ts';
import { readVariables, type Variables } from './variables.ts';

const { dirname, basename, join } = posix;
const DEEPEST_EXTENDS = 50;

export interface Sources {
  files: Files;
  /** The documents of a YAML file, or undefined if it was listed as unreadable. */
  parsed(path: string): Yaml[] | undefined;
  /** The name of the project's own folder. */
  rootName: string;
}

export interface Loaded {
  services: Service[];
  included: Set<string>;
  extended: Set<string>;
}

export const envFiles = ({ texts }: Files, paths: string[]) => paths.flatMap((path) => texts.get(path) ?? []);

/** The services that `docker compose -f A -f B…` would see. The project is named after `folder`, unless it has a name. */
export function loadProject(
  { files, parsed, rootName }: Sources,
  paths: string[],
  fromEnv: Variables,
  folder = dirname(paths[0] ?? ''),
): Loaded {
  const [path = ''] = paths;
  const project: Project = { name: '', path, partial: false };
  const included = new Set<string>();
  const extended = new Set<string>();
  /** Each file of the project, on top of all that it includes. */
  const withIncluded = new Map<string, Layer[]>();

  function open(file: string, context: Omit<Layer, 'node'>, from = path): Layer[] {
    const documents = parsed(file);
    if (!documents) project.partial = true;
    if (!files.paths.has(file))
      files.unreadable.push({ path: file, reason: `${from} needs it, but it is not in the commit` });
    return (documents ?? []).map((node) => ({ ...context, node }));
  }

  /** The documents of files that are merged, each on top of what it includes. */
  function stack(group: string[], context: Omit<Layer, 'node'>, from?: string): Layer[] {
    const opened = group.map((file) => ({ file, roots: open(file, context, from) }));
    const host = setting(
      opened.flatMap(({ roots }) => roots),
      'x-host',
    );
    return opened.flatMap(({ file, roots }) => {
      const layers = roots.flatMap((root) => [
        ...items(descend([root], 'include')).flatMap(include),
        { ...root, host },
      ]);
      withIncluded.set(file, layers);
      return layers;
    });
  }

  function include(entry: Layer): Layer[] {
    const resolve = (layers: Layer[]) =>
      items(layers).map((each) => join(entry.dir, scalar(each)?.value ?? textOf(each.node) ?? ''));
    const group = resolve(textOf(entry.node) ? [entry] : descend([entry], 'path'));
    const [first] = group;
    if (!first || paths.includes(first) || included.has(first)) return [];
    for (const file of group) included.add(file);
    const dir = resolve(descend([entry], 'project_directory'))[0] ?? dirname(first);
    const named = resolve(descend([entry], 'env_file'));
    const variables = readVariables(envFiles(files, named.length > 0 ? named : [join(dir, '.env')]), entry.variables);
    return stack(group, { variables, dir }, entry.node.file.path);
  }

  /** A definition on top of all that it extends. */
  function withBases(layer: Layer, depth = 0): Layer[] {
    const base = child(layer.node, 'extends');
    if (!base) return [layer];
    const { path } = base.file;
    if (depth > DEEPEST_EXTENDS)
      throw new Unreadable(
        `line ${base.line}: "extends" goes in a circle, or deeper than the limit of ${DEEPEST_EXTENDS}`,
      );
    const name = (setting([layer], 'extends', 'service') ?? setting([layer], 'extends'))?.value ?? '';
    const other = setting([layer], 'extends', 'file')?.value;
    const file = other ? join(layer.dir, other) : path;
    if (other) extended.add(file);
    const roots =
      (!other && withIncluded.get(file)) || open(file, { variables: layer.variables, dir: dirname(file) }, path);
    const found = descend(descend(roots, 'services'), name).map((each) => ({ ...each, host: layer.host }));
    if (found.length === 0)
      throw new Unreadable(`line ${base.line}: it extends "${name}", which was not found in ${file}`);
    // Of a service's several `extends`, the last counts.
    const last = found.findLast(({ node }) => child(node, 'extends'));
    return [...found.flatMap((each) => (each === last ? withBases(each, depth + 1) : each)), layer];
  }

  const dir = dirname(path);
  const tops = paths.flatMap((file) => parsed(file) ?? []).map((node) => ({ node, variables: fromEnv, dir }));
  const declared = fromEnv.get('COMPOSE_PROJECT_NAME')?.value || setting(tops, 'name')?.value;
  project.name = (declared || (folder === '.' ? rootName : basename(folder)))
    .toLowerCase()
    .replace(/[^\w-]/g, '')
    .replace(/^[_-]+/, '');
  // Compose sets this variable itself. On the host, the folder that it would be named after may have any name.
  const variables: Variables = new Map([['COMPOSE_PROJECT_NAME', { value: declared && project.name }], ...fromEnv]);

  const sections = descend(stack(paths, { variables, dir }), 'services');
  const names = new Set(sections.flatMap(({ node }) => [...entriesOf(node).keys()]));
  const stacks = [...names].flatMap((name) => {
    const definitions = descend(sections, name);
    const node = definitions[0]?.node;
    const layers = node && attempt(files, node.file.path, () => definitions.flatMap((each) => withBases(each)));
    if (node && !layers) project.partial = true;
    return layers ? [{ name, layers, citation: cite(node.file, node.line) }] : [];
  });
  const jobs = new Set(stacks.flatMap(({ layers }) => awaitedJobs(layers)));
  const profiles = (fromEnv.get('COMPOSE_PROFILES')?.value ?? '').split(',').map((name) => name.trim());
  const services = stacks.map(({ name, layers, citation }) =>
    readService(layers, { name, project, citation, runs: jobs.has(name) ? 'job' : 'always' }, profiles),
  );
  return { services, included, extended };
}
