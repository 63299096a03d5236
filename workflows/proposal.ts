import { defineSignal, setHandler } from '@temporalio/workflow';
import { headlineOf } from '../domain/proposals/describe.ts';
import { Queued, WITHDRAW } from '../domain/proposals/queued.ts';
import { firstLine } from '../domain/text.ts';
import { withRun } from './steps/frame.ts';
import type { JournalState } from './steps/journal.ts';
import { optional } from './steps/run.ts';
import { applyProposal } from './steps/tasks.ts';

/** One proposal, waiting for a person. If its id has waited before, `earlier` is that record, and this adds to it. */
export const proposal = (input: unknown, earlier?: JournalState) =>
  withRun(
    {
      schema: Queued,
      input,
      carried: earlier && { journal: earlier, steering: { pausedMs: 0 }, retired: [] },
      prepare: ({ proposal }) => ({ of: proposal.id }),
    },
    async (run, queued) => {
      const { journal, approval } = run;
      setHandler(defineSignal<[unknown]>(WITHDRAW), (reason) =>
        approval.withdraw(typeof reason === 'string' ? firstLine(reason) : 'It was withdrawn.'),
      );
      // The correction of an earlier round is not this one's.
      journal.found({ ...queued, correction: null });
      journal.update({ startCommit: run.start });
      await approval.ask({
        outcome: 'proposed',
        subject: queued.proposal.fingerprint,
        title: headlineOf(queued.proposal),
        expiresMs: run.config.approval.expires,
        apply: (whereabouts) => applyProposal(optional(run), queued, whereabouts),
      });
    },
  );
