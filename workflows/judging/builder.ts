import { type Brief, USUAL_TASK } from '../../domain/prompt.ts';
import type { Attempt, Ending } from '../steps/attempt.ts';
import { choose } from './choice.ts';
import { Panel } from './panel.ts';

/**
 * A panel as the builder of one candidate of `evolve`. Undefined if the attempt now holds the chosen change. There is
 * no validation or proof here, and a judge's doubt is only noted: the measurement decides.
 */
export async function draftByPanel(attempt: Attempt, base: string, brief: Brief): Promise<Ending | undefined> {
  const { run, number, entry } = attempt;
  const panel = new Panel(run, base, brief, {
    begin: () => attempt,
    close(_, { verdict, reason }) {
      if (verdict === 'dropped') run.journal.note('dropped', `A draft: ${reason.message}`, number);
    },
  });
  const drafts = await panel.survivors();
  if (drafts.length === 0) return { verdict: entry.change ? 'discarded' : 'dropped', reason: panel.failure };
  const choice = await choose(panel, [brief.task ?? USUAL_TASK, run.config.goal].filter(Boolean).join('\n'), drafts);
  if (!choice.winner) {
    // Whichever draft came last is not the candidate, and must not count as tried.
    Object.assign(entry, { agent: undefined, change: undefined });
    return { verdict: 'dropped', reason: { code: 'unjudged', message: choice.why } };
  }
  const { change, authors } = choice.winner;
  Object.assign(entry, { agent: authors[0], authors, change, mode: choice.mode });
  run.journal.note('notice', `The panel's draft is that of ${authors[0]}. ${choice.judged.message}`, number);
  return undefined;
}
