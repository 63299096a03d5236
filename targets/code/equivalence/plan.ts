import { lastOf } from './cases.ts';
import { changedLiterals, deriveCases, interleave } from './derive.ts';
import type { Call, Language } from './protocol.ts';
import type { Recorded } from './record.ts';
import { planUnseen } from './unseen.ts';
import { inTurn, type Random } from './values.ts';

const MOST_GUESSED = 6;
const REPEAT_MS = 120;

const namesIn = (cases: Call[][]) => new Set(cases.flat().map(({ name }) => name));

function modulesIn(cases: Call[][]): string[] {
  const names = JSON.stringify(cases).match(/(?<="kind":"export","text":)"(\\.|[^"\\])*"/g) ?? [];
  return [...new Set(names)].map((name) => JSON.parse(name));
}

/** What to replay in one language, given the text of the changed files. Undefined if nothing was recorded in it. */
export function planCases(
  { benchmark, checks }: Recorded,
  language: Language,
  { before, after }: { before: string; after: string },
  random: Random,
) {
  const [measured, tested] = [benchmark, checks].map((all) => all.find((each) => each.language === language));
  const process = measured ?? tested;
  if (!process) return undefined;
  const [ofBenchmark, ofChecks] = [measured?.cases ?? [], tested?.cases ?? []];
  const benchmarked = namesIn(ofBenchmark);
  const toCase = (calls: Call[]) => ({ calls, isPinned: benchmarked.has(calls[0]?.name ?? '') });
  const words = new Set(before.match(/[\w$]+/g));
  const isInChangedFile = (name: string) => words.has(name.replace(/.*\.|\(\)/g, ''));

  // What a benchmark would have called after it was cut is most likely among what the tests call.
  const unknown = ofChecks.filter((calls) => measured?.isCut !== false && !benchmarked.has(lastOf(calls).name));
  const guessed = [true, false].flatMap((wanted) =>
    unknown.filter((calls) => isInChangedFile(lastOf(calls).name) === wanted),
  );
  const unseen = planUnseen([...(measured?.hot ?? []), ...guessed.slice(0, MOST_GUESSED)].map(toCase), random);

  const recorded = [...inTurn([ofBenchmark, ofChecks])];
  const favoured = benchmarked.union(new Set(namesIn(ofChecks).values().filter(isInChangedFile)));
  const derived = deriveCases(recorded.map(toCase), favoured, { random, language, ...changedLiterals(before, after) });
  // Code may stop doing its work once it has been called as often as only a benchmark calls it.
  const alone = (measured?.hot ?? []).filter((calls) => calls.length === 1).map(lastOf);
  const soaked = [...new Map(alone.map((call) => [call.name, call])).values()].map((call, _, { length }) =>
    toCase([{ ...call, repeatMs: REPEAT_MS / length }]),
  );
  const trials = [...unseen.probes, ...soaked, ...interleave(recorded.map(toCase), derived)];
  return { process, trials, unseen, modules: modulesIn(recorded) };
}
