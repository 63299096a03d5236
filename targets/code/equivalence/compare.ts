import type { BehaviourFinding } from '../../../domain/behaviour.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { smallerCases, type Trial } from './derive.ts';
import { describeDifference, spellCalls } from './describe.ts';
import { type Difference, findDifference } from './difference.ts';
import type { Call, Outcome } from './protocol.ts';
import type { Replay, Replayed } from './replay.ts';
import { inTurn, sizeOf } from './values.ts';

/** The original's CPU time for all cases, and for the repeats that show what it varies by itself. */
const BUDGET_MS = { cases: 600, repeats: 3000 };
const MOST = {
  restarts: 3,
  rounds: 3,
  suspects: 30,
  repeats: 40,
  slowRepeats: 5,
  reported: 3,
  shrinks: 4,
  smaller: 200,
};

export interface Sides {
  replay: Replay;
  original: Checkout;
  candidate: Checkout;
  isTyped: boolean;
}

export interface Answered {
  trial: Trial;
  /** The original's, one for each time that it ran the case. */
  runs: Outcome[][];
  ms: number;
}

type Suspect = Answered & { difference: Difference };

const outcomesOf = (answer: Replayed['answers'][number] | undefined) =>
  typeof answer === 'object' ? answer.outcomes : undefined;

const callOf = ({ trial, difference }: Suspect) => trial.calls[difference.step] as Call;

const broken = (kind: string, page: string, message: string): BehaviourFinding[] => [
  { severity: 'broken', kind, page, message },
];

/** The cases that the original answers in its time. One that ends its process is left out. */
async function askOriginal({ replay, original }: Sides, trials: Trial[], hashSeed: number) {
  let cases = trials;
  for (let restarts = 0; ; restarts++) {
    const replayed = await replay(original, { cases, hashSeed, budgetMs: BUDGET_MS.cases });
    const fatal = replayed.failure && replayed.loadFailures ? cases[replayed.answers.length] : undefined;
    if (fatal && restarts < MOST.restarts) {
      cases = cases.filter((trial) => trial !== fatal && (!fatal.group || trial.group !== fatal.group));
      continue;
    }
    const answered = replayed.answers.flatMap((answer, at): Answered[] =>
      typeof answer === 'object' ? [{ trial: cases[at] as Trial, runs: [answer.outcomes], ms: answer.ms }] : [],
    );
    return { replayed, answered };
  }
}

/** Why a candidate's answers cannot even be compared, if they cannot. */
function faultsOf(before: Replayed, after: Replayed, answered: Answered[]): BehaviourFinding[] {
  if (!after.loadFailures) return broken('ended', 'the library', `While it was loaded, its process ${after.failure}`);
  for (const [module, error] of Object.entries(after.loadFailures))
    if (!before.loadFailures?.[module]) return broken('unloadable', module, `It can no longer be loaded: ${error}`);
  const isSlow = after.answers.at(-1) === 'slow';
  const calls = answered[after.answers.length - (isSlow ? 1 : 0)]?.trial.calls;
  if (calls || after.failure) {
    const what = isSlow ? 'does not end, or takes many times as long' : `gave no answer: its process ${after.failure}`;
    return broken(
      'ended',
      calls?.at(-1)?.name ?? 'the library',
      `${calls ? `\`${spellCalls(calls)}\`` : 'It'} ${what}`,
    );
  }
  const replaced = after.replaced.filter((name) => !before.replaced.includes(name));
  return replaced.length > 0 ? broken('replaced', 'the library', `It replaces ${replaced.join(', ')}.`) : [];
}

/** Those that differ. The certain come first, then the small, and each function has its turn. */
function suspectsAmong({ isTyped }: Sides, answered: Answered[], answers: Replayed['answers']): Suspect[] {
  const suspects = answered
    .flatMap((each, at) => {
      const outcomes = outcomesOf(answers[at]) ?? [];
      if (JSON.stringify(outcomes) === JSON.stringify(each.runs[0])) return [];
      const difference = findDifference(each.trial, each.runs, outcomes, isTyped);
      if (!difference) return [];
      const text = JSON.stringify(each.trial.calls);
      const isPoorExample = text.includes('""') || (each.trial.changed?.validity ?? 'valid') !== 'valid';
      return [{ ...each, difference, size: text.length + (isPoorExample ? 100 : 0) }];
    })
    .sort((a, b) => a.size - b.size);
  return ['broken', 'unverified'].flatMap((severity) => {
    const alike = suspects.filter(({ difference }) => difference.severity === severity);
    return [...inTurn(Map.groupBy(alike, (suspect) => callOf(suspect).name).values())];
  });
}

/**
 * Runs `all` again on both sides, and the first suspects many times more on the original. What it varies by itself, by
 * the clock or by chance, is then masked. A suspect stays one only if the candidate differs again.
 */
async function tryAgain(sides: Sides, all: Answered[], suspects: Answered[], hashSeed: number): Promise<Suspect[]> {
  // They are known to end, so none gets the short limit of a derived case, which a busy machine could exceed.
  const caseOf = ({ trial }: Answered) => ({ ...trial, group: undefined });
  const cases = all.map(caseOf);
  const repeats = Array.from({ length: MOST.repeats }, (_, round) =>
    suspects.slice(0, MOST.suspects).filter(({ trial }) => round < MOST.slowRepeats || !trial.calls[0]?.repeatMs),
  ).flat();
  const [before, after] = await Promise.all([
    sides.replay(sides.original, {
      cases: [...cases, ...repeats.map(caseOf)],
      hashSeed,
      budgetMs: BUDGET_MS.repeats,
    }),
    sides.replay(sides.candidate, { cases, hashSeed }),
  ]);
  for (const [at, { runs }] of [...all, ...repeats].entries()) {
    const outcomes = outcomesOf(before.answers[at]);
    if (outcomes) runs.push(outcomes);
  }
  const suspected = new Set(suspects.map(({ trial }) => trial));
  return suspectsAmong(sides, all, after.answers).filter(({ trial }) => suspected.has(trial));
}

/** The suspects whose difference is the candidate's doing. */
async function confirm(sides: Sides, all: Answered[], first: Suspect[]): Promise<Suspect[]> {
  let suspects = first;
  for (let round = 1; round <= MOST.rounds && suspects.length > 0; round++) {
    const repeated = new Set(suspects.slice(0, MOST.suspects).map(({ trial }) => trial));
    suspects = await tryAgain(sides, all, suspects, round);
    // One more process is one more draw of what is the same throughout a process, such as the time of its start.
    const confirmed = suspects.filter(({ trial }) => repeated.has(trial));
    if (confirmed.length > 0 && round > 1) return confirmed;
  }
  return [];
}

/** The smallest case like this one that shows a difference as certain, in a process of its own. */
async function shrink(sides: Sides, suspect: Suspect): Promise<Suspect | undefined> {
  const isAsCertain = ({ difference }: Suspect) => difference.severity === suspect.difference.severity;
  let best = suspect;
  for (let round = 0; round < MOST.shrinks; round++) {
    const smaller = smallerCases(best.trial, best.difference.step, MOST.smaller);
    if (smaller.length === 0) break;
    const { answered } = await askOriginal(sides, smaller, 0);
    const { answers } = await sides.replay(sides.candidate, { cases: answered.map(({ trial }) => trial), hashSeed: 0 });
    const [smallest] = suspectsAmong(sides, answered.slice(0, answers.length), answers)
      .filter(isAsCertain)
      .sort((a, b) => sizeOf(a.trial.calls) - sizeOf(b.trial.calls));
    if (!smallest) break;
    best = smallest;
  }
  const alone = [{ ...best, runs: [] }];
  return (await tryAgain(sides, alone, alone, 0)).find(isAsCertain);
}

async function report(sides: Sides, confirmed: Suspect[]): Promise<BehaviourFinding[]> {
  const [first] = confirmed as [Suspect];
  const others = confirmed.filter(({ difference }) => difference.severity === first.difference.severity);
  const byFunction = [...Map.groupBy(others, (suspect) => callOf(suspect).name).values()].map(
    ([each]) => each as Suspect,
  );
  const smallest = await shrink(sides, first);
  return byFunction.slice(0, MOST.reported).map((suspect, at) => {
    const { trial, difference } = (at === 0 && smallest) || suspect;
    const hint = at === 0 && !smallest ? ' That may depend on calls that came before.' : '';
    const doubt = difference.severity === 'unverified' ? ' Whether a caller relies on that cannot be told.' : '';
    const message = `${describeDifference(trial, difference)}.${hint}${doubt}`;
    return { severity: difference.severity, kind: 'differs', page: callOf(suspect).name, message };
  });
}

/** Replays cases on both sides. `answered` are those that count; `failure` says why the original could not be loaded. */
export async function compareCases(sides: Sides, trials: Trial[]) {
  const { replayed: before, answered } = await askOriginal(sides, trials, 0);
  const [unloadable] = Object.entries(before.loadFailures ?? {});
  const failure = unloadable?.join(': ') ?? (before.loadFailures ? undefined : before.failure);
  if (answered.length === 0) return { answered, findings: [], failure };
  const after = await sides.replay(sides.candidate, { cases: answered.map(({ trial }) => trial), hashSeed: 0 });
  const faults = faultsOf(before, after, answered);
  if (faults.length > 0) return { answered, findings: faults };
  const confirmed = await confirm(sides, answered, suspectsAmong(sides, answered, after.answers));
  return { answered, findings: confirmed.length > 0 ? await report(sides, confirmed) : [], failure };
}
