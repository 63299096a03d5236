import { FuseInput } from '../domain/fusion/inputs.ts';
import type { Hurdle } from '../domain/fusion/result.ts';
import { PawlError } from '../domain/reasons.ts';
import { escalate, escalationId } from './escalation.ts';
import { choose } from './judging/choice.ts';
import { takeHurdles, testFailsBefore } from './judging/hurdles.ts';
import { type Draft, Panel } from './judging/panel.ts';
import { withReview } from './judging/quorum.ts';
import { markBest, offerCommit } from './steps/adopt.ts';
import { Attempt, type Ending } from './steps/attempt.ts';
import { conduct, type RunState } from './steps/run.ts';

/** One task, many drafts: a gate, a judge, a validator and a proof narrow them to one. Then a person decides. */
export const fuse = (input: unknown) =>
  conduct(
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
      const failedBefore = await testFailsBefore(run);
      await run.steering.enter('working');

      const panel = convenePanel(run, task);
      const drafts = await panel.survivors();
      journal.found({ task, mode: 'select', ...panel.progress });
      if (drafts.length === 0) throw new PawlError(panel.failure.code, panel.failure.message);

      const choice = await choose(panel, task, drafts);
      if (!choice.winner) return leaveToPerson(run, drafts, choice.why);
      const { attempt, change, authors } = choice.winner;
      attempt.entry.authors = authors;
      journal.found({ mode: choice.mode });

      await run.steering.enter('confirming');
      const hurdles = [choice.judged, ...(await takeHurdles(run, task, choice.winner, failedBefore))];
      journal.found({ hurdles });
      const { verdict, reason } = attempt.conclude(await withReview(attempt, endingOf(hurdles), task));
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
function convenePanel(run: RunState, task: string): Panel {
  const { test } = run.config.fusion;
  const brief = { task: test ? `${task}\nAfterwards \`${test}\` must pass, with the test unchanged.` : task };
  let begun = 0;
  return new Panel(run, run.start, brief, {
    begin: () => new Attempt(run, ++begun),
    close: (attempt, ending) => attempt.conclude(ending),
  });
}

function endingOf(hurdles: Hurdle[]): Ending {
  const saying = (wanted: Hurdle['result']) =>
    hurdles.flatMap(({ step, result, message }) => (result === wanted ? `${step}: ${message}` : [])).join('\n');
  if (saying('failed')) return { verdict: 'discarded', reason: { code: 'check-failed', message: saying('failed') } };
  if (saying('doubtful')) return { verdict: 'escalated', reason: { code: 'unproven', message: saying('doubtful') } };
  return { verdict: 'kept', reason: { code: 'selected', message: 'It is chosen, validated and proven.' } };
}

/** No draft wins, so each waits for a decision of its own. */
async function leaveToPerson(run: RunState, drafts: Draft[], why: string) {
  for (const { attempt } of drafts) {
    attempt.entry.escalation = escalationId(run, attempt.number);
    await escalate(run, attempt.conclude({ verdict: 'escalated', reason: { code: 'unjudged', message: why } }));
  }
  run.journal.update({ outcome: 'escalated', phase: 'finished' });
}
