import { posix, relative } from 'node:path';
import type { Config, ConfigFile } from '../../config/schema.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { isNamedAsTest } from '../../platform/protected.ts';
import { filesUsedBy } from './scripts.ts';

const RUNNER_CONFIG = /(^|\/)((vite|vitest|jest)(\.\w+)?\.config\.\w+|\.mocharc\.\w+|package\.json)$/;
const MOST_CONFIGS = 50;
const SETUP_KEY =
  /\b(?:setupFiles(?:AfterEnv)?|global(?:Setup|Teardown)|testEnvironment|testRunner|snapshotSerializers)["']?\s*:\s*(\[[^\]]*\]|\w*(?:\.\w+)?\([^)]*\)|["'].*?["'])/g;
/** Mocha's. In a `package.json` the same word also names what the package exports. */
const REQUIRE_KEY = /\b(?:require|file)["']?\s*:\s*(\[[^\]]*\]|.*)/g;

/** A benchmark in such a folder keeps its cases and inputs beside it. */
const BENCHMARK_FOLDER = /^(?:perf|performance|benchmarking)(?=\/[^/]+$)/;

type Read = (path: string) => Promise<string>;

/** What the commands use, with each file read that may name further ones. */
async function follow(commands: string[], read: Read) {
  const texts = new Map<string, string>();
  for (;;) {
    const used = filesUsedBy(commands, (path) => texts.get(path));
    const unread = used.scripts.filter((path) => !texts.has(path) && !/\.([cm]?[jt]sx?|py)$/.test(path));
    if (unread.length === 0) return used;
    for (const path of unread) texts.set(path, await read(path));
  }
}

/** The files that test runners load before the tests, as their configs name them. */
async function setupFiles(paths: string[], read: Read): Promise<string[]> {
  const depth = (path: string) => path.split('/').length;
  const configs = paths.filter((path) => RUNNER_CONFIG.test(path)).sort((a, b) => depth(a) - depth(b));
  const named = new Set<string>();
  for (const config of configs.slice(0, MOST_CONFIGS))
    for (const [, value = ''] of (await read(config)).matchAll(config.includes('.mocharc') ? REQUIRE_KEY : SETUP_KEY))
      for (const name of value.replaceAll('<rootDir>', '.').match(/[\w./@-]+/g) ?? [])
        named.add(posix.join(posix.dirname(config), name));
  return paths.filter((path) => named.has(path) || named.has(path.replace(/\.[cm]?[jt]sx?$/, '')));
}

/** The files that check and measure a candidate, as the starting commit has them. */
export async function findCheckingFiles(
  repository: Repository,
  config: ConfigFile,
  file: string,
): Promise<Config['judges']> {
  const { root, head, subdir, project } = repository;
  const git = gitIn(root);
  const read: Read = async (path) => (await git.file(head, posix.join(subdir, path)))?.toString() ?? '';
  const { checks, fitness, fusion } = config;
  const checked = await follow(checks, read);
  const otherCommands = [
    fitness.command?.run,
    fitness.command?.holdout?.run,
    config.behaviour.command,
    fusion.test,
  ].filter((line) => typeof line === 'string');
  const others = await follow(otherCommands, read);
  const tree = `${head}:${subdir === '.' ? '' : subdir}`;
  const paths = checks.length > 0 || fusion.test ? await git.fields(['ls-tree', '-r', '-z', '--name-only', tree]) : [];
  // The `test.js` of `node test.js` is a test like any other, and may be added to.
  const ofChecks = checked.scripts.filter((path) => !isNamedAsTest(path));
  // Who lists what may change has said where the code is.
  const isAllAllowed = config.scope.allow.includes('**');
  const folders = isAllAllowed ? others.scripts.flatMap((path) => BENCHMARK_FOLDER.exec(path) ?? []) : [];
  const scripts = new Set([
    ...ofChecks,
    ...others.scripts,
    ...folders,
    ...others.tests,
    ...(await setupFiles(paths, read)),
  ]);
  return { configFile: relative(project, file), scripts: [...scripts], tests: [...checked.tests, ...others.tests] };
}
