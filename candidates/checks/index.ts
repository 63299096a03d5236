import { describeLoss } from '../../domain/checks/compare.ts';
import {
  type Checked,
  type Failure,
  isForgiven,
  PASSES_AFTER_FAILURE,
  RUNS_OF_START,
  TRIES_OF_START,
} from '../../domain/checks/flakes.ts';
import type { Notice } from '../../domain/events.ts';
import { sum } from '../../domain/lists.ts';
import { firstLine } from '../../domain/text.ts';
import type { Target } from '../../platform/plugins/target.ts';
import type { Run } from '../../platform/runs/run.ts';
import { withOriginalTests } from './original-tests.ts';
import { byExitStatus, type FindFailure, runRound } from './round.ts';
import { openStart, type Start } from './start.ts';

interface Checking {
  run: Run;
  start: Start;
  signal: AbortSignal;
  note(code: Notice['code'], message: string): void;
}

/** Why the starting commit does not pass, if it does not. */
async function checkStart({ start, note }: Checking): Promise<string | undefined> {
  for (let tries = 1; ; tries++) {
    if (start.rounds.length < tries) await start.runAgain();
    const failure = start.rounds[tries - 1]?.failure;
    if (!failure && tries > 1) note('notice', `HEAD is flaky: it passed on try ${tries}.`);
    if (!failure || tries === TRIES_OF_START) return failure?.message;
    note('retry', `HEAD failed, and runs again (try ${tries + 1} of ${TRIES_OF_START}). ${failure.message}`);
  }
}

/** A check must pass, and with it each test that passed at the start. */
const keepsTests =
  (start: Start): FindFailure =>
  (logged, results, index) => {
    if (logged.failure) return byExitStatus(logged, results, index);
    const loss = describeLoss(start.required(index), results);
    return loss && `passed, but with fewer tests. ${loss}`;
  };

/** The same, except that new code may fall short of a coverage threshold while its new tests are left out. */
const keepsOriginalTests =
  (start: Start): FindFailure =>
  (logged, results, index) => {
    const lacksCoverage =
      logged.failure !== undefined &&
      results.total + results.passed.length > 0 &&
      logged.lines().some((line) => /\bcoverage\b/i.test(line) && /threshold|incomplete|not reached|fail/i.test(line));
    const failure = keepsTests(start)(lacksCoverage ? { ...logged, failure: undefined } : logged, results, index);
    return failure && `ran with the tests as they were at the start, and ${failure}`;
  };

/** One round on a candidate, and one more without its changes to the tests. */
async function checkOnce({ run, start, signal }: Checking, commit: string): Promise<Failure | undefined> {
  const { failure } = await runRound(run, commit, keepsTests(start), signal);
  if (failure || run.config.checks.length === 0) return failure;
  const files = run.config.checks.flatMap((_, index) => start.required(index).files);
  const restored = await withOriginalTests(run, commit, files);
  return restored ? (await runRound(run, restored, keepsOriginalTests(start), signal)).failure : undefined;
}

/** Runs the start a second time, unless that is done. True if fewer tests are required after it. */
async function findsVaryingTests({ run, start, note }: Checking): Promise<boolean> {
  if (start.passing().length > 1 || start.rounds.length > TRIES_OF_START) return false;
  const required = () =>
    sum(run.config.checks.map((_, index) => start.required(index)).map(({ passed, total }) => passed.length + total));
  const before = required();
  note('retry', 'Tests are missing, so the checks run on the starting commit again, to see which it has every time.');
  await start.runAgain();
  return required() < before;
}

/** Runs the start until it fails as the candidate did, within bounds. */
async function lookForFlake({ start, note }: Checking, failures: Failure[]) {
  while (!isForgiven(failures, start.rounds) && start.rounds.length < RUNS_OF_START) {
    note('retry', 'The checks run on the starting commit again, to see whether they are flaky there too.');
    await start.runAgain();
  }
}

/** Why a candidate does not pass, if it does not. */
async function checkCandidate(checking: Checking, commit: string): Promise<string | undefined> {
  const { run, start, note } = checking;
  if (start.rounds.length === 0 && run.config.checks.length > 0) await start.runAgain();
  const failures: Failure[] = [];
  let passes = 0;
  for (;;) {
    const failure = await checkOnce(checking, commit);
    if (!failure) {
      if (!failures[0]) return undefined;
      if (++passes === PASSES_AFTER_FAILURE) {
        note('notice', `It passed ${passes} times, so this was a flake: ${firstLine(failures[0].message, 500)}`);
        return undefined;
      }
      note('retry', `It passed, and runs again: that is ${passes} of the ${PASSES_AFTER_FAILURE} passes it needs.`);
    } else if (failure.onlyLostTests && (await findsVaryingTests(checking))) {
      note('retry', 'Some tests of the starting commit vary from run to run. It runs again, and need not have those.');
    } else {
      failures.push(failure);
      // Two failures and no pass are what a broken change gives, and are not worth a look at the start.
      if (passes > 0 && failures.length === 2) await lookForFlake(checking, failures);
      const rate = `It is flaky: ${failures.length} of ${failures.length + passes} runs failed. `;
      if (!isForgiven(failures, start.rounds)) return `${passes > 0 ? rate : ''}${failure.message}`;
      note('retry', `It failed, and runs again, since that may be chance. ${failure.message}`);
    }
  }
}

/** Setup, the build and the checks, in a throwaway checkout, as often as it takes to tell a flake from a fault. */
export async function checkCommit(run: Run, commit: string, signal: AbortSignal, targets?: Target[]): Promise<Checked> {
  const notices: Notice[] = [];
  const note: Checking['note'] = (code, message) => notices.push({ code, message });
  const checking = { run, signal, note, start: await openStart(run, signal, targets) };
  const message = await (commit === run.start ? checkStart(checking) : checkCandidate(checking, commit));
  return { notices, failure: message === undefined ? undefined : { code: 'check-failed', message } };
}
