import type { Notice } from '../events.ts';
import type { Reason } from '../reasons.ts';
import type { TestResults } from './runners.ts';

/** The starting commit has this many tries to pass once. */
export const TRIES_OF_START = 3;
/** So often at most does it run in all, to show whether a check also fails there now and then. */
export const RUNS_OF_START = 8;
/** After a failure. A change that makes every other run fail gets that far once in 32 times. */
export const PASSES_AFTER_FAILURE = 5;

/** For a candidate that is about to be kept: `most` runs, or as many as begin within `ms`, but no fewer than `least`. */
export const FURTHER_RUNS = { least: 2, most: 8, ms: 60_000 };
/** In all, once one of those has failed. */
export const RUNS_AFTER_FAILURE = { least: 8, most: 20, ms: 600_000 };

export interface Failure {
  message: string;
  /** The check, or none for `setup` and the build. */
  check?: string;
  /** The tests that failed, where the runner names them. */
  tests: string[];
  /** The check itself passed, with tests missing. */
  onlyLostTests?: boolean;
}

/** One run of setup, the build and the checks, up to the first that fails. */
export interface Round {
  /** By check, in the order of the config. */
  results: TestResults[];
  failure?: Failure;
}

export interface Checked {
  failure?: Reason;
  /** Each retry, and what came of them. */
  notices: Notice[];
}

/** Whether the starting commit has failed in the same check, and in each of the same tests. */
function failsAtStart({ check, tests }: Failure, start: Round[]): boolean {
  const alike = start.flatMap(({ failure }) => (failure && failure.check === check ? [failure] : []));
  // One that never passed is broken, which is no excuse.
  const isFlaky = alike.length > 0 && start.some(({ failure }) => !failure);
  return isFlaky && tests.every((test) => alike.some((failure) => failure.tests.includes(test)));
}

/** A candidate may fail once. It may fail twice if the starting commit has shown one of those failures too. */
export const isForgiven = (failures: Failure[], start: Round[]) =>
  failures.length <= 1 || (failures.length === 2 && failures.some((failure) => failsAtStart(failure, start)));

/** The ways in which a round failed: in its check, and in each test that the runner names. */
const waysOf = ({ failure }: Round) =>
  failure ? ['', ...failure.tests].map((test) => `${failure.check}\n${test}`) : [];

/** A failure that a candidate shows too often for chance: three times, and twice more for each of the start's. */
export function findNewFlake(own: Round[], start: Round[]): Failure | undefined {
  // A start that never passed is broken, which is no excuse.
  const [ways, excuses] = [own.flatMap(waysOf), start.some(({ failure }) => !failure) ? start.flatMap(waysOf) : []];
  const [times, timesAtStart] = [Map.groupBy(ways, String), Map.groupBy(excuses, String)];
  const isNew = (way: string) => (times.get(way)?.length ?? 0) >= 3 + 2 * (timesAtStart.get(way)?.length ?? 0);
  return own.find((round) => waysOf(round).some(isNew))?.failure;
}
