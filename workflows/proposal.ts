import { defineSignal, setHandler } from '@temporalio/workflow';
import { needsCorrection, Queued, WITHDRAW } from '../domain/gates.ts';
import { headlineOf } from '../domain/proposals/describe.ts';
import { firstLine } from '../domain/text.ts';
import { lightWork } from './steps/activities.ts';
import type { JournalState } from './steps/journal.ts';
import { conduct, type RunState } from './steps/run.ts';

/** Writes the task down. For a contradiction that changes no fact: its correction waits as a proposal of its own. */
export async function applyProposal(run: RunState, queued: Queued): Promise<string> {
  const branch = await lightWork('Commit the task').commitTask({ run: run.id, queued });
  if (needsCorrection(queued)) {
    const correction = await lightWork('Propose the correction').queueCorrection({ queued });
    run.journal.found({ correction });
    run.journal.note('notice', `The correction waits for a decision of its own: pawl approve ${correction} --apply`);
  }
  return branch;
}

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
        apply: () => applyProposal(run, queued),
      });
    },
  );
