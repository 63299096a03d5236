import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { readNodeProject } from '../../../platform/node-project.ts';
import { argument, BENCHMARK_PATH, type Benchmark, type Ecosystem, type Files } from './project.ts';

type Project = ReturnType<typeof readNodeProject>;

const SCRIPT_NAMES = ['bench', 'benchmark', 'benchmarks', 'perf', 'test:bench', 'test:benchmark', 'test:perf'];
const CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const OWN_PACKAGE = /^(bench(es|marks?)?|perf)\/package\.json$/;
const IMPORT = /(?:\brequire\(|\bfrom|\bimport\(?)\s*['"]([^'"\n]+)['"]/g;
const HARNESS = /^(benchmark|mitata|vitest|bench-node)$/;
/** tinybench leaves the printing to the script. */
const PRINTS_RESULTS = /\.table\(\)|x \$\{.*\} ops\/s|\bhyperfine\b|METRIC |log\(\s*JSON\.stringify\(\s*\{/;
const MEASURES = /\b(performance\.now|hrtime|Date\.now|console\.time|tinybench|nanobench|benny|Worker)\b/;

const importsOf = (text: string) => [...text.matchAll(IMPORT)].map(([, name = '']) => name);
const packageOf = (name: string) => /^(@[^/]+\/)?[^/]+/.exec(name)?.[0] ?? name;
const withoutEnding = (path: string) => path.replace(CODE, '');

const isReadable = (text: string) => PRINTS_RESULTS.test(text) || importsOf(text).some((name) => HARNESS.test(name));

/** The files that measure when they are run: not what those load, and none that needs a package which is not installed. */
function entryFiles({ read }: Files, sources: string[], installed: string[]): string[] {
  const loadedBy = (path: string) =>
    [...read(path).matchAll(/['"]([\w./-]+)['"]/g)].flatMap(([, name = '']) => {
      const named = withoutEnding(posix.join(posix.dirname(path), name));
      return /\./.test(name) ? sources.filter((other) => other !== path && withoutEnding(other) === named) : [];
    });
  const loads = new Map(sources.map((path) => [path, loadedBy(path)]));
  const loaded = new Set([...loads.values()].flat());
  const isAvailable = (name: string) => /^[.#]/.test(name) || isBuiltin(name) || installed.includes(packageOf(name));
  const textOf = (path: string) => [path, ...(loads.get(path) ?? [])].map(read).join('\n');
  const runnable = sources.filter((path) => !loaded.has(path) && importsOf(textOf(path)).every(isAvailable));
  const readable = runnable.filter((path) => isReadable(textOf(path)));
  const entries = readable.length > 0 ? readable : runnable.filter((path) => MEASURES.test(textOf(path)));
  const index = entries.find((path) => /\/index\.\w+$/.test(path));
  return index ? [index] : entries;
}

function findBenchmark(files: Files, root: Project, own?: Project & { folder: string }): Benchmark | undefined {
  const sources = files.paths.filter((path) => CODE.test(path) && BENCHMARK_PATH.test(path));
  const nameIn = ({ scripts }: Project, names: string[]) => names.find((name) => scripts[name]);
  const scripted = (run: string, line = '') => ({
    run,
    isUnreadable: !/\bvitest\b/.test(line) && ![line, ...sources.map(files.read)].some(isReadable),
  });

  const script = nameIn(root, SCRIPT_NAMES);
  if (script) return scripted(`${root.manager} run ${script}`, root.scripts[script]);
  const ownScript = own && nameIn(own, [...SCRIPT_NAMES, 'start']);
  if (ownScript) return scripted(`cd ${own.folder} && ${own.manager} run ${ownScript}`, own.scripts[ownScript]);
  if (root.packages.includes('vitest') && sources.some((path) => importsOf(files.read(path)).includes('vitest')))
    return { run: 'node_modules/.bin/vitest bench --run' };

  const entries = entryFiles(files, sources, [root.name, ...root.packages, ...(own?.packages ?? [])]);
  const runner = (path: string) =>
    /ts$|x$/.test(path) && root.packages.includes('tsx') ? 'node --import tsx' : 'node';
  return entries.length > 0
    ? scripted(entries.map((path) => `${runner(path)} ${argument(path)}`).join(' && '))
    : undefined;
}

export const node: Ecosystem = (files) => {
  const { paths, repository } = files;
  if (!paths.includes('package.json')) return undefined;
  const root = readNodeProject(repository);
  const folder = paths.find((path) => OWN_PACKAGE.test(path))?.split('/')[0];
  // It is installed by itself, so a lockfile above it is not its own.
  const alone = (dir: string) => readNodeProject({ ...repository, root: dir, project: dir });
  const own = folder ? { ...alone(join(repository.project, folder)), folder } : undefined;
  const installs = [
    root.hasPackages || root.hasWorkspaces || root.build || root.checks.length > 0 ? root.install : [],
    own?.hasPackages && !root.hasWorkspaces ? `cd ${own.folder} && ${own.install}` : [],
  ].flat();
  return {
    manifests: ['package.json'],
    setup: installs.join(' && ') || undefined,
    build: root.build,
    checks: root.checks,
    benchmark: findBenchmark(files, root, own),
  };
};
