import { patched, workflowInfo } from '@temporalio/workflow';
import type { Stop } from '../domain/budget.ts';
import { EvolveInput } from '../domain/inputs.ts';
import { type Lineage, learn, newLineage } from '../domain/lineage.ts';
import { PawlError } from '../domain/reasons.ts';
import { describeGain, lostGuards } from '../domain/status.ts';
import { count } from '../domain/text.ts';
import { escalate, escalationId } from './escalation.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import { confirmTotal, takeBaseline } from './steps/ends.ts';
import { Lanes } from './steps/lanes.ts';
import { type CarriedRun, conduct, continueRun, type RunState } from './steps/run.ts';

/** A fifth of the length at which Temporal warns, which also keeps a replay after a crash short. */
const LONGEST_HISTORY = 2000;

const historyIsFull = () => workflowInfo().continueAsNewSuggested || workflowInfo().historyLength > LONGEST_HISTORY;

/** The loop: draft on the best commit, gate, measure, decide; until a budget is spent. Then a person decides. */
export const evolve = (input: unknown, carried?: { run: CarriedRun; lineage: Lineage }) =>
  conduct(
    {
      schema: EvolveInput,
      input,
      carried: carried?.run,
      prepare: ({ repo, config }) => ({ repo, config, needs: ['checkouts', 'fitness', 'builder'] }),
    },
    async (run, { iterations }) => {
      void run.steering.discountDowntime(run.config.budget.time);
      const lineage = carried?.lineage ?? newLineage(run.start, (await takeBaseline(run)).metrics);
      const lanes = new Lanes(run, lineage, iterations);
      await run.steering.enter('working');

      for (;;) {
        await lanes.outlastTrouble();
        await run.steering.unpaused();
        if (!historyIsFull()) lanes.fill();
        const next = await lanes.judgeNext();
        if (!next) break;
        const { trial, ending } = next;
        if (ending === 'exhausted') continue;
        if (ending.verdict === 'escalated') trial.entry.escalation = escalationId(run, trial.number);
        const candidate = trial.conclude(ending);
        learn(lineage, candidate);
        if (ending.verdict === 'kept') await markBest(run, lineage.best);
        if (ending.verdict === 'escalated') await escalate(run, candidate);
      }

      const stop = lanes.stop();
      return stop ? finish(run, lineage.best, stop) : continueRun(run, input, { lineage });
    },
  );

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
