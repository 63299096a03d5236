import { posix } from 'node:path';
import { inProject } from '../../../platform/git/repository.ts';
import { isNamedAsTest } from '../../../platform/protected.ts';
import type { RunCommits, RunConfig } from '../../../platform/runs/run.ts';
import { BENCHMARK_PATH } from '../projects/project.ts';

const INPUT_FOLDER = /(?:^|\/)(fixtures?|samples?|corpus|inputs?|datasets?)\//;
const DATA_FILE = /^(?!(src|lib)\/).*\.(json|jsonl|ndjson|csv|tsv|txt|xml|log|dat|bin|gz)$/;
const CODE = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx', 'py', 'go', 'rs', 'rb', 'sh'].map(
  (ending) => `*.${ending}`,
);

/** The first of these changed files that is a benchmark's input: it names the file, and the library's code does not. */
export async function findChangedInput(
  { config, mirror, repository }: RunConfig & RunCommits,
  base: string,
  paths: string[],
) {
  // Who lists what may change has said what is being improved.
  if (!config.scope.allow.includes('**')) return undefined;
  const isBenchmark = (path: string) => BENCHMARK_PATH.test(path) || config.judges.scripts.includes(path);
  for (const path of paths) {
    const names = [INPUT_FOLDER.exec(path)?.[1] ?? [], DATA_FILE.test(path) ? posix.basename(path) : []].flat();
    if (names.length === 0 || config.scope.allow.includes(path)) continue;
    const patterns = names.flatMap((name) => [`/${name}`, `'${name}`, `"${name}`].flatMap((text) => ['-e', text]));
    const found = (await mirror.git.ask(['grep', '-lzF', ...patterns, base, '--', ...CODE])) ?? '';
    const readers = found
      .split('\0')
      .slice(0, -1)
      .map((name) => inProject(repository.subdir, name.slice(base.length + 1)));
    if (readers.some(isBenchmark) && readers.every((each) => isBenchmark(each) || isNamedAsTest(each))) return path;
  }
  return undefined;
}
