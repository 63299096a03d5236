import { type Brief, USUAL_TASK } from '../../domain/prompt.ts';
import { choose } from '../judging/choice.ts';
import { Panel } from '../judging/panel.ts';
import type { RunState } from '../steps/run.ts';
import type { Attempt, Ending } from './attempt.ts';

/** `drafted` means that the attempt now holds a change. `exhausted` means that no builder has anything left to try. */
export type Built = { status: 'drafted' } | { status: 'exhausted' } | { status: 'ended'; ending: Ending };

/** There is no validation or proof here, and a judge's doubt is only noted: the measurement decides. */
async function askPanel(run: RunState, attempt: Attempt, base: string, brief: Brief): Promise<Built> {
  const { number } = attempt;
  const panel = new Panel(run, base, brief, {
    begin: () => attempt,
    close(_, { verdict, reason }) {
      if (verdict === 'dropped') run.journal.note('dropped', `A draft: ${reason.message}`, number);
    },
  });
  const drafts = await panel.survivors();
  if (drafts.length === 0)
    return {
      status: 'ended',
      ending: { verdict: attempt.entry.change ? 'discarded' : 'dropped', reason: panel.failure },
    };
  const choice = await choose(panel, [brief.task ?? USUAL_TASK, run.config.goal].filter(Boolean).join('\n'), drafts);
  if (!choice.winner) {
    attempt.forgetDrafts();
    return { status: 'ended', ending: { verdict: 'dropped', reason: { code: 'unjudged', message: choice.why } } };
  }
  const { change, authors } = choice.winner;
  attempt.take(change, { agent: authors[0], authors, mode: choice.mode });
  run.journal.note('notice', `The panel's draft is that of ${authors[0]}. ${choice.judged.message}`, number);
  return { status: 'drafted' };
}

/** Has the builder, or a panel in its place, draft a change on `base`. */
export async function askBuilder(run: RunState, attempt: Attempt, base: string, brief: Brief): Promise<Built> {
  if (run.config.fusion.asBuilder) return askPanel(run, attempt, base, brief);
  const answer = await attempt.draft(run, { agents: run.config.roles.builder, base, brief });
  if (answer.status === 'failed') return { status: 'ended', ending: { verdict: 'dropped', reason: answer.reason } };
  return { status: answer.status };
}
