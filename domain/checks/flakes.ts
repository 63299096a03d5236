import type { Notice } from '../events.ts';
import type { Reason } from '../reasons.ts';
import type { TestResults } from './runners.ts';

/** The starting commit has this many tries to pass once. */
export const TRIES_OF_START = 3;
/** So often at most does it run in all, to show whether a check also fails there now and then. */
export const RUNS_OF_START = 8;
/** After a failure. A change that makes every other run fail gets that far once in 32 times. */
export const PASSES_AFTER_FAILURE = 5;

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
