import type { z } from 'zod';
import { ExperimentInput } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { Contender, type Gated } from './candidate/contender.ts';
import { lightWork } from './steps/activities.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import { withRun } from './steps/frame.ts';
import { confirmTotal, takeBaseline } from './steps/measure.ts';
import type { RunState } from './steps/run.ts';

type Input = z.infer<typeof ExperimentInput>;

async function draftHypothesis(run: RunState, contender: Contender): Promise<Gated> {
  await takeBaseline(run, { brief: true });
  await run.steering.enter('working');
  const built = await contender.draft(run.start);
  if (built.status !== 'exhausted') return built;
  const reason = { code: 'empty', message: 'The builder has nothing to try.' } as const;
  return { status: 'ended', ending: { verdict: 'dropped', reason } };
}

async function importGiven(run: RunState, contender: Contender, { patch, ref }: Input): Promise<Gated> {
  const given = await lightWork(run, '#1: read the change').importChange({ run: run.id, patch, ref });
  if (!given.change) {
    const { reason } = given;
    return { status: 'ended', ending: { verdict: reason.code === 'empty' ? 'dropped' : 'discarded', reason } };
  }
  contender.attempt.take(given.change);
  if (!given.change.violation) await takeBaseline(run, { brief: true });
  await run.steering.enter('working');
  return contender.passDraftGates();
}

const prepare = ({ repo, config, hypothesis }: Input) => ({
  repo,
  config,
  needs: ['checkouts' as const, 'fitness' as const, ...(hypothesis ? ['builder' as const] : [])],
});

/** One candidate, one verdict. */
export const experiment = (input: unknown) =>
  withRun({ schema: ExperimentInput, input, prepare }, async (run, own) => {
    const brief = own.hypothesis ? { task: `Test this hypothesis with one small change: ${own.hypothesis}` } : {};
    const contender = new Contender(run, 1, brief);
    const { attempt } = contender;
    const gated = await (own.hypothesis ? draftHypothesis(run, contender) : importGiven(run, contender, own));
    const ending = gated.status === 'ended' ? gated.ending : await contender.decide(run.start);
    const { verdict, reason } = attempt.conclude(ending);
    if (reason.code === 'agent-unavailable') throw new PawlError(reason.code, reason.message);
    // A discard may rest on a few samples, which is too little to fail a build on.
    if (own.ci && verdict !== 'kept' && attempt.entry.comparison?.metrics.length)
      await confirmTotal(run, attempt.change.commit);
    if (verdict === 'discarded' || verdict === 'dropped')
      return run.journal.update({ outcome: 'unchanged', phase: 'finished' });

    const { commit, summary } = attempt.change;
    if (verdict === 'kept') await markBest(run, commit);
    const outcome = verdict === 'kept' ? 'improved' : 'escalated';
    if (own.ci) run.journal.update({ outcome, phase: 'finished' });
    else await offerCommit(run, { outcome, commit, title: summary });
  });
