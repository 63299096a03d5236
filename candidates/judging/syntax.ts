import { execaNode } from 'execa';
import { clip } from '../../domain/text.ts';
import { siblingModule } from '../../platform/files.ts';
import type { RunCommits } from '../../platform/runs/run.ts';
import { filesAt } from './files.ts';
import { isDialect, parserFor } from './languages.ts';

const LONGEST_PARSE_MS = 60_000;
const MOST_HEAP_MB = 1000;
const LONGEST_PROBLEM = 2000;

const startParser = () =>
  execaNode(siblingModule(import.meta.url, 'parser'), {
    nodeOptions: [`--max-old-space-size=${MOST_HEAP_MB}`],
    env: {},
    extendEnv: false,
    stdio: 'ignore',
    killSignal: 'SIGKILL',
    reject: false,
  });

/** Parses in a process of its own: deep nesting overflows the stack of a native parser, which would end the worker. */
function openParser() {
  let child: ReturnType<typeof startParser> | undefined;
  const stop = () => void child?.kill();
  return {
    async problemIn({ path, bytes }: { path: string; bytes: Buffer }): Promise<string | null> {
      const text = new TextDecoder().decode(bytes);
      if (isDialect(path, text)) return null;
      child ??= startParser();
      using _deadline = setTimeout(stop, LONGEST_PARSE_MS);
      try {
        const [problem] = await Promise.all([child.getOneMessage(), child.sendMessage({ path, text })]);
        return problem as string | null;
      } catch (error) {
        // A parser that ends by itself never ran, which says nothing about the file.
        if (!(await child).isTerminated) throw error;
        child = undefined;
        return `it nests too deeply for the parser, or takes more than ${LONGEST_PARSE_MS / 1000} s or ${MOST_HEAP_MB} MB`;
      }
    },
    [Symbol.dispose]: stop,
  };
}

/** The first file that a change leaves unparsable. One that did not parse before is not held against it. */
export async function syntaxProblem(run: RunCommits, base: string, commit: string): Promise<string | undefined> {
  using parser = openParser();
  for await (const file of filesAt(run, commit, (await run.changedPaths(base, commit)).filter(parserFor))) {
    const problem = await parser.problemIn(file);
    if (!problem) continue;
    const [before] = await Array.fromAsync(filesAt(run, base, [file.path]));
    if (!before || !(await parser.problemIn(before)))
      return `${file.path} does not parse: ${clip(problem, LONGEST_PROBLEM)}`;
  }
  return undefined;
}
