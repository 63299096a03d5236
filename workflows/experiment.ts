import type { z } from 'zod';
import { ExperimentInput } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { lightWork } from './steps/activities.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import type { Ending } from './steps/attempt.ts';
import { confirmTotal, takeBaseline } from './steps/ends.ts';
import { conduct } from './steps/run.ts';
import { Trial } from './steps/trial.ts';

type Input = z.infer<typeof ExperimentInput>;

async function tryHypothesis(trial: Trial, task: string): Promise<Ending | undefined> {
  await takeBaseline(trial.run, { brief: true });
  await trial.run.steering.enter('working');
  const ending = await trial.build(trial.run.start, { task: `Test this hypothesis with one small change: ${task}` });
  if (ending !== 'exhausted') return ending;
  return { verdict: 'dropped', reason: { code: 'empty', message: 'The builder has nothing to try.' } };
}

async function tryGiven(trial: Trial, { patch, ref }: Input): Promise<Ending | undefined> {
  const { run } = trial;
  const given = await lightWork('#1: read the change').importChange({ run: run.id, patch, ref });
  if (!given.change) return { verdict: given.reason.code === 'empty' ? 'dropped' : 'discarded', reason: given.reason };
  trial.entry.change = given.change;
  if (!given.change.violation) await takeBaseline(run, { brief: true });
  await run.steering.enter('working');
  return trial.passGates();
}

const prepare = ({ repo, config, hypothesis }: Input) => ({
  repo,
  config,
  needs: ['checkouts' as const, 'fitness' as const, ...(hypothesis ? ['builder' as const] : [])],
});

/** One candidate, one verdict. */
export const experiment = (input: unknown) =>
  conduct({ schema: ExperimentInput, input, prepare }, async (run, own) => {
    const trial = new Trial(run, 1);
    const early = await (own.hypothesis ? tryHypothesis(trial, own.hypothesis) : tryGiven(trial, own));
    const { verdict, reason } = trial.conclude(early ?? (await trial.judge(run.start)));
    if (reason.code === 'agent-unavailable') throw new PawlError(reason.code, reason.message);
    // A discard may rest on a few samples, which is too little to fail a build on.
    if (own.ci && verdict !== 'kept' && trial.entry.comparison?.metrics.length)
      await confirmTotal(run, trial.change.commit);
    if (verdict === 'discarded' || verdict === 'dropped')
      return run.journal.update({ outcome: 'unchanged', phase: 'finished' });

    const { commit, summary } = trial.change;
    if (verdict === 'kept') await markBest(run, commit);
    const outcome = verdict === 'kept' ? 'improved' : 'escalated';
    if (own.ci) run.journal.update({ outcome, phase: 'finished' });
    else await offerCommit(run, { outcome, commit, title: summary });
  });
