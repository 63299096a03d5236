import { posix } from 'node:path';
import { attempt, cite, type Files, Unreadable } from '../read/files.ts';
import { child, entriesOf, textOf, type Yaml } from '../read/yaml.ts';
import {
  awaitedJobs,
  descend,
  items,
  type Layer,
  type Project,
  readService,
  type Service,
  scalar,
  setting,
} from './service.ts';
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

/** The services that `docker compose -f A -f B…` would see. */
export function loadProject({ files, parsed, rootName }: Sources, paths: string[], variables: Variables): Loaded {
  const [path = ''] = paths;
  const project: Project = { name: '', path, partial: false };
  const loaded: Loaded = { services: [], included: new Set(), extended: new Set() };

  function open(file: string, variables: Variables, from = path): Layer[] {
    const documents = parsed(file);
    if (!documents) project.partial = true;
    if (!files.paths.has(file))
      files.unreadable.push({ path: file, reason: `${from} needs it, but it is not in the commit` });
    return (documents ?? []).map((node) => ({ node, variables }));
  }

  /** A definition on top of all that it extends. */
  function withBases(layer: Layer, depth = 0): Layer[] {
    const base = child(layer.node, 'extends');
    if (!base) return [layer];
    const { path } = base.file;
    if (depth > DEEPEST_EXTENDS) throw new Unreadable(`line ${base.line}: "extends" goes in a circle`);
    const name = (setting([layer], 'extends', 'service') ?? setting([layer], 'extends'))?.value ?? '';
    const other = setting([layer], 'extends', 'file')?.value;
    const file = other ? join(dirname(path), other) : path;
    if (other) loaded.extended.add(file);
    const found = descend(descend(open(file, layer.variables, path), 'services'), name).at(-1);
    if (!found) throw new Unreadable(`line ${base.line}: it extends "${name}", which was not found in ${file}`);
    return [...withBases(found, depth + 1), layer];
  }

  function addServices(roots: Layer[]) {
    const sections = descend(roots, 'services');
    const names = new Set(sections.flatMap(({ node }) => [...entriesOf(node).keys()]));
    const stacks = [...names].flatMap((name) => {
      const definitions = descend(sections, name);
      const node = definitions[0]?.node;
      const layers = node && attempt(files, node.file.path, () => definitions.flatMap((each) => withBases(each)));
      if (node && !layers) project.partial = true;
      return layers ? [{ name, layers, citation: cite(node.file, node.line) }] : [];
    });
    const jobs = new Set(stacks.flatMap(({ layers }) => awaitedJobs(layers)));
    const host = setting(roots, 'x-host');
    for (const { name, layers, citation } of stacks) {
      loaded.services.push(
        readService(layers, { name, project, citation, host, runs: jobs.has(name) ? 'job' : 'always' }),
      );
    }
  }

  function addIncluded(entry: Layer, dir: string) {
    const resolve = (layers: Layer[]) =>
      items(layers).map((each) => join(dir, scalar(each)?.value ?? textOf(each.node) ?? ''));
    const included = resolve(textOf(entry.node) ? [entry] : descend([entry], 'path'));
    const [first] = included;
    if (!first || paths.includes(first) || loaded.included.has(first)) return;
    for (const file of included) loaded.included.add(file);
    const home = resolve(descend([entry], 'project_directory'))[0] ?? dirname(first);
    const named = resolve(descend([entry], 'env_file'));
    const inner = readVariables(envFiles(files, named.length > 0 ? named : [join(home, '.env')]), entry.variables);
    add(
      included.flatMap((file) => open(file, inner, entry.node.file.path)),
      home,
    );
  }

  function add(roots: Layer[], dir: string) {
    addServices(roots);
    for (const entry of items(descend(roots, 'include'))) addIncluded(entry, dir);
  }

  const roots = paths.flatMap((file) => open(file, variables));
  const folder = dirname(path) === '.' ? rootName : basename(dirname(path));
  const name = variables.get('COMPOSE_PROJECT_NAME')?.value || setting(roots, 'name')?.value || folder;
  project.name = name.toLowerCase().replace(/[^\w-]|^[_-]+/g, '');
  add(roots, dirname(path));
  return loaded;
}
