import { join } from 'node:path';
import { passedInBoth } from '../../domain/checks/compare.ts';
import type { Round } from '../../domain/checks/flakes.ts';
import { NO_TESTS, type TestResults } from '../../domain/checks/runners.ts';
import { lock } from '../../platform/locks.ts';
import type { Target } from '../../platform/plugins/target.ts';
import type { Run } from '../../platform/runs/run.ts';
import { getJson, once } from '../../platform/store/store.ts';
import { byExitStatus, runRound } from './round.ts';

export type Start = Awaited<ReturnType<typeof openStart>>;

/** A target may watch the first round. If that then fails, it is run again without. */
async function watchedRound(run: Run, targets: Target[], signal: AbortSignal): Promise<Round> {
  const watch = run.config.behaviour.enabled && (await targets.find((each) => each.watchChecks)?.watchChecks?.(run));
  if (!watch) return runRound(run, run.start, byExitStatus, signal);
  const watched = { ...run, confinement: { ...run.confinement, run: watch.run } };
  const round = await runRound(watched, run.start, byExitStatus, signal);
  const { hasInterfered } = await watch.end();
  return round.failure && hasInterfered ? runRound(run, run.start, byExitStatus, signal) : round;
}

/** How the checks went on the starting commit. Each of its rounds is run once, and all candidates share it. */
export async function openStart(run: Run, signal: AbortSignal, targets: Target[] = []) {
  const rounds: Round[] = [];
  const nextKey = () => run.key('checks', `start-${rounds.length + 1}.json`);
  for (;;) {
    const stored = await getJson<Round>(run.store, nextKey());
    if (!stored) break;
    rounds.push(stored);
  }
  const passing = () => rounds.filter(({ failure }) => !failure);

  return {
    rounds,
    passing,

    async runAgain(): Promise<void> {
      using _turn = await lock(join(run.scratch, `start-${run.id}.lock`), 'exclusive', signal);
      rounds.push(
        await once(run.store, nextKey(), () => watchedRound(run, rounds.length === 0 ? targets : [], signal)),
      );
    },

    /** The tests of a check that a candidate must pass. In `fuse`, the start may never have passed all of them. */
    required(index: number): TestResults {
      const [first = NO_TESTS, ...others] = (passing().length > 0 ? passing() : rounds).map(
        ({ results }) => results[index] ?? NO_TESTS,
      );
      return others.reduce(passedInBoth, first);
    },
  };
}
