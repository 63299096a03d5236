import { defineSignal, setHandler } from '@temporalio/workflow';
import { questionOf } from '../domain/proposals/describe.ts';
import { Queued, WITHDRAW } from '../domain/proposals/queued.ts';
import { firstLine } from '../domain/text.ts';
import { withRun } from './steps/frame.ts';
import type { JournalState } from './steps/journal.ts';
import { optional } from './steps/run.ts';
import { applyProposal, undoRound } from './steps/tasks.ts';

/** One proposal, waiting for a person. If its id has waited before, `earlier` is that record, and this adds to it. */
export const proposal = (input: unknown, earlier?: JournalState) =>
  withRun(
    {
      schema: Queued,
      input,
      carried: earlier && { journal: earlier, steering: { pausedMs: 0 }, retired: [] },
      prepare: ({ proposal }) => ({ of: proposal.id }),
    },
    async (run, { undoes, ...queued }) => {
      const { journal, approval } = run;
      setHandler(defineSignal<[unknown]>(WITHDRAW), (reason) =>
        approval.withdraw(typeof reason === 'string' ? firstLine(reason) : 'It was withdrawn.'),
      );
      if (undoes) await undoRound(optional(run), { ...queued, round: undoes.round }, undoes.hasTask);
      const { proposal, undoneSince = null } = queued;
      // What an earlier round set is not this one's.
      journal.found({ ...queued, undoneSince, correction: null });
      journal.update({ startCommit: run.start, importance: proposal.importance });
      await approval.ask({
        outcome: 'proposed',
        subject: proposal.fingerprint,
        title: questionOf(queued),
        expiresMs: run.config.approval.expires,
        apply: (whereabouts) => applyProposal(optional(run), queued, whereabouts),
      });
    },
  );
