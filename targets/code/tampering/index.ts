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

/** Reads a change for ways to a better number that are not faster code. */
export async function findTampering(run: RunConfig & RunCommits, commits: Commits): Promise<Tampering | undefined> {
  await run.mirror.ensure(commits.before, commits.after);
  const changed = (await run.changedPaths(commits.before, commits.after)).filter((path) => !isNamedAsTest(path));
  const code = changed.filter((path) => LANGUAGES.some(({ files }) => files.test(path)));
  async function sourcesOf(commit: string) {
    const sources: Source[] = [];
    for (const path of code) sources.push([path, String((await run.readFile(commit, path)) ?? '')]);
    return sources;
  }
  const uses = await newUses(await sourcesOf(commits.before), await sourcesOf(commits.after));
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
