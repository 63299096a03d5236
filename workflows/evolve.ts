import { patched, workflowInfo } from '@temporalio/workflow';
import type { Stop } from '../domain/budget.ts';
import { EvolveInput } from '../domain/inputs.ts';
import { type Lineage, learn, newLineage } from '../domain/lineage.ts';
import { PawlError } from '../domain/reasons.ts';
import { describeGain, lostGuards } from '../domain/status.ts';
import { count } from '../domain/text.ts';
import type { Attempt, Ending } from './candidate/attempt.ts';
import { CandidatesUnderWay } from './candidate/loop.ts';
import { escalate, escalationId } from './escalation.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import { type CarriedRun, continueRun, withRun } from './steps/frame.ts';
import { confirmTotal, takeBaseline } from './steps/measure.ts';
import type { RunState } from './steps/run.ts';

/** A fifth of the length at which Temporal warns, which also keeps a replay after a crash short. */
const LONGEST_HISTORY = 2000;

const historyIsFull = () => workflowInfo().continueAsNewSuggested || workflowInfo().historyLength > LONGEST_HISTORY;

/**
 * The loop. Builders draft on the best commit, each draft goes through the gates (`gates/index.ts`), and one that is
 * kept becomes the best commit; until a budget is spent. Then a person decides.
 */
export const evolve = (input: unknown, carried?: { run: CarriedRun; lineage: Lineage }) =>
  withRun(
    {
      schema: EvolveInput,
      input,
      carried: carried?.run,
      prepare: ({ repo, config }) => ({ repo, config, needs: ['checkouts', 'fitness', 'builder'] }),
    },
    async (run, { iterations }) => {
      void run.steering.discountDowntime(run.config.budget.time);
      const lineage = carried?.lineage ?? newLineage(run.start, (await takeBaseline(run)).metrics);
      const candidates = new CandidatesUnderWay(run, lineage, iterations);
      await run.steering.enter('working');

      for (;;) {
        await candidates.holdAfterFaults();
        await candidates.waitAfterOutages();
        await run.steering.unpaused();
        if (!historyIsFull()) candidates.beginDrafts();
        const next = await candidates.decideNext();
        if (next.status === 'idle') break;
        if (next.status === 'decided') await actOnVerdict(run, lineage, next);
      }

      const stop = candidates.reasonToStop();
      return stop ? finish(run, lineage.best, stop) : continueRun(run, input, { lineage });
    },
  );

/** A kept candidate becomes the best commit. An escalated one waits for a person, while the loop goes on. */
async function actOnVerdict(
  run: RunState,
  lineage: Lineage,
  { attempt, ending }: { attempt: Attempt; ending: Ending },
) {
  const isEscalated = ending.verdict === 'escalated';
  const candidate = attempt.conclude(ending, isEscalated ? escalationId(run, attempt.number) : undefined);
  learn(lineage, candidate);
  if (ending.verdict === 'kept') await markBest(run, lineage.best);
  if (isEscalated) await escalate(run, candidate);
}

/** Measures the total gain afresh, and offers the best commit to a person. */
async function finish(run: RunState, best: string, stop: Stop) {
  const { journal } = run;
  journal.found({ stop });
  journal.note('exhausted', stop.message);
  if (best === run.start) {
    if (stop.code === 'no-builder') throw new PawlError('agent-unavailable', stop.message);
    return journal.update({ outcome: 'unchanged', phase: 'finished' });
  }
  await run.steering.enter('confirming');
  const total = await confirmTotal(run, best);
  const gain = total ? describeGain(total) : 'the total gain is not confirmed';
  const changes = count(journal.status.counts.kept, 'change');
  if (total && lostGuards(total).length > 0 && patched('total-is-a-verdict')) {
    journal.note('escalated', `Each change passed by itself, but together they are ${gain}`);
    await offerCommit(run, { outcome: 'escalated', commit: best, title: `${gain} (${changes})` });
  } else await offerCommit(run, { outcome: 'improved', commit: best, title: `${changes}: ${gain}` });
}
