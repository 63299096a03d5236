import { posix } from 'node:path';
import { attempt, type File, type Files, Unreadable } from '../../read/files.ts';
import { TEMPLATE_ENDING } from '../../read/template.ts';
import { child, entriesOf, parseYaml, type Yaml } from '../../read/yaml.ts';
import type { Reader, Service } from '../reader.ts';
import { envFiles, type Loaded, loadProject, type Sources } from './project.ts';
import { readVariables } from './variables.ts';

const { dirname, basename, join } = posix;

/** In Compose's own order of preference. */
const MAIN = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
const OVERRIDE = [
  'compose.override.yml',
  'compose.override.yaml',
  'docker-compose.override.yml',
  'docker-compose.override.yaml',
];

const CONFIGURATION = /\.ya?ml$|(^|[/.])env$|(^|\/)\.env\.(?!example|sample|template)[^/]+$/i;
export const COMPOSE_NAME = /^(docker-|podman-)?compose\b/i;

/** Ansible fills in a template whatever its name. Swarm and many configs have `{{ }}` in valid YAML too. */
export function isTemplate(file: File): boolean {
  if (TEMPLATE_ENDING.test(file.path)) return true;
  if (!/\{[{%]/.test(file.text)) return false;
  return /(^|\/)templates\//.test(file.path) || !attempt({ unreadable: [] }, file.path, () => parseYaml(file));
}

const definitions = (documents: Yaml[] = []) => documents.flatMap((root) => [...entriesOf(child(root, 'services'))]);

/** Other tools have a top-level `services` too, but none with images in a mapping. */
export const looksLikeCompose = (documents?: Yaml[]) =>
  definitions(documents).some(([, service]) => ['image', 'build', 'extends'].some((key) => child(service, key)));

function checked(documents: Yaml[]): Yaml[] {
  const mappings = documents.flatMap((root) => [
    root,
    child(root, 'services'),
    ...definitions([root]).map(([, node]) => node),
  ]);
  const wrong = mappings.find((node) => node?.value && !(node.value instanceof Map));
  if (wrong) throw new Unreadable(`line ${wrong.line}: a compose file needs a mapping here`);
  if (documents.some((root) => child(root, 'services') ?? child(root, 'include'))) return documents;
  if (documents.some((root) => [...entriesOf(root).values()].some((node) => child(node, 'image')))) {
    throw new Unreadable('it has no "services" key; the format of Compose 1 is not read');
  }
  return documents;
}

/** The projects that start in one folder: what a bare `docker compose` finds there, and each other file. */
function projectsIn(dir: string, candidates: string[], sources: Sources) {
  const variables = readVariables(envFiles(sources.files, [join(dir, '.env')]));
  const firstOf = (names: string[]) =>
    names
      .map((name) => join(dir, name))
      .filter((path) => sources.files.paths.has(path) && (candidates.includes(path) || !sources.files.texts.has(path)))
      .slice(0, 1);
  const listed = variables.get('COMPOSE_FILE')?.value?.split(variables.get('COMPOSE_PATH_SEPARATOR')?.value || ':');
  const found = firstOf(MAIN).flatMap((path) => [path, ...firstOf(OVERRIDE)]);
  const main = listed?.[0] ? listed.map((path) => join(dir, path)) : found;
  const others = candidates.filter((path) => !main.includes(path) && basename(path) !== '.env');
  // Where COMPOSE_FILE names a file in another folder, the `.env` there counts too.
  const inProject = readVariables(
    envFiles(
      sources.files,
      main.slice(0, 1).map((path) => join(dirname(path), '.env')),
    ),
    variables,
  );
  const load = (paths: string[]) => loadProject(sources, paths, inProject);

  /** Nothing says whether a file beside the main one is in use, so its services may run, and need not. */
  const variant = (path: string): Loaded => {
    const names = new Set(definitions(sources.parsed(path)).map(([name]) => name));
    const { services, ...rest } = load([...main, path]);
    return {
      ...rest,
      services: services.filter(({ name }) => names.has(name)).map((each) => ({ ...each, runs: 'optional' })),
    };
  };
  if (main.length === 0) return others.map((path) => ({ path, main: false, ...load([path]) }));
  const project = load(main);
  for (const path of main.slice(1)) project.included.add(path);
  if (main[0] && dirname(main[0]) !== dir) project.included.add(main[0]);
  const variants = others.filter((path) => !project.included.has(path) && !project.extended.has(path));
  return [
    { path: (!listed && main[0]) || join(dir, '.env'), main: true, ...project },
    ...variants.map((path) => ({ path, main: false, ...variant(path) })),
  ];
}

function read(files: Files, rootName: string): Service[] {
  const cache = new Map<string, Yaml[] | undefined>();
  const parse = (path: string, listIn: Files) => {
    const file = files.texts.get(path);
    return file && attempt(listIn, path, () => checked(parseYaml(file)));
  };
  const parsed = (path: string) => (cache.has(path) ? cache : cache.set(path, parse(path, files))).get(path);

  const candidates = [...files.texts.values()].filter((file) => {
    const { path, text } = file;
    if (basename(path) === '.env') return text.includes('COMPOSE_FILE');
    if (!/\.ya?ml$/i.test(path)) return false;
    const declaresServices = /^[{ "']*services\b/m.test(text) && !/^apiVersion:/m.test(text);
    if (declaresServices && isTemplate(file)) return false;
    if (COMPOSE_NAME.test(basename(path))) return true;
    // A file of another name that does not parse is some other tool's template, and no loss.
    const documents = declaresServices ? parse(path, { ...files, unreadable: [] }) : undefined;
    return looksLikeCompose(documents) && cache.set(path, documents);
  });
  const folders = Map.groupBy(
    candidates.map(({ path }) => path),
    dirname,
  );
  const projects = [...folders].flatMap(
    ([dir, paths]) => attempt(files, paths[0] ?? dir, () => projectsIn(dir, paths, { files, parsed, rootName })) ?? [],
  );
  const includers = Map.groupBy(
    projects.flatMap((project) => [...project.included].map((path) => ({ path, by: project.path }))),
    ({ path }) => path,
  );
  const extended = new Set(projects.flatMap((project) => [...project.extended]));
  const own = projects.filter(({ path, main, included }) => {
    // Of two that include each other, the outer one is the project.
    const isPart = includers.get(path)?.some(({ by }) => !included.has(by) || by.length < path.length);
    return !isPart && (main || !extended.has(path));
  });
  return own.flatMap(({ services }) => services);
}

/** Compose files and Swarm stacks. */
export const compose: Reader = { wants: (path) => CONFIGURATION.test(path), read };
