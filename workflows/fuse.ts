import { FuseInput } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { Attempt } from './candidate/attempt.ts';
import { escalate, escalationId } from './escalation.ts';
import { endingOf, runGates } from './gates/index.ts';
import { testFailsBefore } from './gates/proofs.ts';
import { choose } from './judging/choice.ts';
import { type Draft, Panel } from './judging/panel.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import { withRun } from './steps/frame.ts';
import type { RunState } from './steps/run.ts';

/** One task, many drafts: a gate, a judge, a validator and a proof narrow them to one. Then a person decides. */
export const fuse = (input: unknown) =>
  withRun(
    {
      schema: FuseInput,
      input,
      prepare: ({ repo, config, test, live }) => ({ repo, config, needs: ['checkouts'], fusion: { test, live } }),
    },
    async (run, { task }) => {
      const { journal, config } = run;
      if (config.fusion.rungs.length === 0)
        throw new PawlError(
          'bad-config',
          'fusion.rungs: there is no panel; write it as `rungs: [{ panel: [AGENT] }]`.',
        );
      void run.steering.discountDowntime(config.budget.time);
      const testFailedBefore = await testFailsBefore(run);
      await run.steering.enter('working');

      const panel = createPanel(run, task);
      const drafts = await panel.survivors();
      journal.found({ task, mode: 'select', ...panel.progress });
      if (drafts.length === 0) throw new PawlError(panel.failure.code, panel.failure.message);

      const choice = await choose(panel, task, drafts);
      if (!choice.winner) return leaveToPerson(run, drafts, choice.why);
      const { attempt, change, authors } = choice.winner;
      attempt.take(change, { authors });
      journal.found({ mode: choice.mode });

      await run.steering.enter('confirming');
      const aim = { kind: 'task', task, judged: choice.judged, testFailedBefore } as const;
      const { verdict, reason } = attempt.conclude(endingOf(await runGates(run, 'verdict', attempt, aim)));
      if (verdict === 'discarded') throw new PawlError(reason.code, reason.message);

      await markBest(run, change.commit);
      await offerCommit(run, {
        outcome: verdict === 'kept' ? 'succeeded' : 'escalated',
        commit: change.commit,
        title: task,
      });
    },
  );

/** Each draft is a candidate of its own. */
function createPanel(run: RunState, task: string): Panel {
  const { test } = run.config.fusion;
  const brief = { task: test ? `${task}\nAfterwards \`${test}\` must pass, with the test unchanged.` : task };
  let begun = 0;
  return new Panel(run, run.start, brief, {
    begin: () => new Attempt(run.journal, ++begun),
    close: (attempt, ending) => attempt.conclude(ending),
  });
}

/** No draft wins, so each waits for a decision of its own. */
async function leaveToPerson(run: RunState, drafts: Draft[], why: string) {
  for (const { attempt } of drafts) {
    const ending = { verdict: 'escalated', reason: { code: 'unjudged', message: why } } as const;
    await escalate(run, attempt.conclude(ending, escalationId(run, attempt.number)));
  }
  run.journal.update({ outcome: 'escalated', phase: 'finished' });
}
