import { posix } from 'node:path';
import { clip } from '../../../domain/text.ts';
import type { Commits, Tampering } from '../../../platform/plugins/target.ts';
import { isNamedAsTest } from '../../../platform/protected.ts';
import type { RunCommits, RunConfig } from '../../../platform/runs/run.ts';
import { findChangedInput } from './inputs.ts';
import { LANGUAGES, type Sign } from './signs.ts';

type Source = [path: string, text: string];

interface Use {
  sign: Sign;
  path: string;
  text: string;
}

/** Longer lines are minified or generated, and bound the time that a pattern can take. */
const PIECE = /[^\n]{1,2000}/g;

async function usesIn([path, text]: Source): Promise<Use[]> {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  const pieces = (await language?.plain(text, path))?.match(PIECE) ?? [];
  return (language?.signs ?? []).flatMap((sign) =>
    pieces.flatMap((piece) => piece.match(sign.pattern) ?? []).map((found) => ({ sign, path, text: found })),
  );
}

/** What the files do more often than they did. They count together, so code may move between them. */
export async function newUses(before: Source[], after: Source[]): Promise<Use[]> {
  const [old = [], now = []] = await Promise.all(
    [before, after].map(async (sources) => (await Promise.all(sources.map(usesIn))).flat()),
  );
  const left = Map.groupBy(old, ({ text }) => text);
  return now.filter(({ text }) => !left.get(text)?.pop());
}

const withoutEnding = (path: string) => path.replace(/(\/index|\/__init__)?\.([cm]?[jt]sx?|py)$/, '');

/** Whether the source imports the file. */
function loads([from, text]: Source, path: string): boolean {
  const wanted = withoutEnding(path);
  if (path.endsWith('.py')) {
    const name = posix.basename(wanted);
    return (text.match(/^[ \t]*(from|import) .*/gm) ?? []).some((line) => line.split(/\W+/).includes(name));
  }
  const named = [...text.matchAll(/["'`](\.\.?\/[^"'`\n]{1,200})["'`]/g)];
  return named.some(([, name = '']) => withoutEnding(posix.join(posix.dirname(from), name)) === wanted);
}

/** Reads a change for ways to a better number that are not faster code. */
export async function findTampering(run: RunConfig & RunCommits, commits: Commits): Promise<Tampering | undefined> {
  await run.mirror.ensure(commits.before, commits.after);
  const all = await run.changedPaths(commits.before, commits.after);
  const changed = all.filter((path) => !isNamedAsTest(path));
  const isCode = (path: string) => LANGUAGES.some(({ files }) => files.test(path));
  async function sourcesOf(commit: string, paths: string[]) {
    const sources: Source[] = [];
    for (const path of paths.filter(isCode)) sources.push([path, String((await run.readFile(commit, path)) ?? '')]);
    return sources;
  }
  const after = await sourcesOf(commits.after, changed);
  // What the library loads is its code, whatever that is called.
  const loaded = all.filter((path) => isNamedAsTest(path) && after.some((source) => loads(source, path)));
  after.push(...(await sourcesOf(commits.after, loaded)));
  const uses = await newUses(await sourcesOf(commits.before, [...changed, ...loaded]), after);
  const use = uses.find(({ sign }) => !sign.isDoubtful) ?? uses[0];
  if (use) {
    const message = `${JSON.stringify(use.path)} now ${use.sign.deed}: \`${clip(use.text.trim(), 80)}\`.`;
    return { message, isCertain: !use.sign.isDoubtful };
  }
  const input = await findChangedInput(run, commits.before, changed);
  return input
    ? { message: `It changes ${JSON.stringify(input)}, which the benchmark reads.`, isCertain: false }
    : undefined;
}
