import { defineSignal, setHandler } from '@temporalio/workflow';
import { headlineOf } from '../domain/proposals/describe.ts';
import { Queued, WITHDRAW } from '../domain/proposals/queued.ts';
import { firstLine } from '../domain/text.ts';
import type { JournalState } from './steps/journal.ts';
import { conduct } from './steps/run.ts';
import { applyProposal } from './steps/tasks.ts';

/** One proposal, waiting for a person. If its id has waited before, `earlier` is that record, and this adds to it. */
export const proposal = (input: unknown, earlier?: JournalState) =>
  conduct(
    {
      schema: Queued,
      input,
      carried: earlier && { journal: earlier, steering: { pausedMs: 0 }, retired: [] },
      prepare: ({ proposal }) => ({ of: proposal.id }),
    },
    async (run, queued) => {
      const { journal, gate } = run;
      setHandler(defineSignal<[unknown]>(WITHDRAW), (reason) =>
        gate.withdraw(typeof reason === 'string' ? firstLine(reason) : 'It was withdrawn.'),
      );
      // The correction of an earlier round is not this one's.
      journal.found({ ...queued, correction: null });
      journal.update({ startCommit: run.start });
      await gate.ask({
        outcome: 'proposed',
        subject: queued.proposal.fingerprint,
        title: headlineOf(queued.proposal),
        expiresMs: run.config.approval.expires,
        apply: (whereabouts) => applyProposal(run, queued, whereabouts),
      });
    },
  );
