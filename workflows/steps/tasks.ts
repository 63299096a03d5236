import type { RepoLocation } from '../../domain/approval.ts';
import { needsCorrection, type Queued } from '../../domain/proposals/queued.ts';
import { lightWork } from './activities.ts';
import { reasonOf } from './failures.ts';
import type { RunState } from './run.ts';

/** Writes the task down. For a contradiction that changes no fact: its correction waits as a proposal of its own. */
export async function applyProposal(run: RunState, queued: Queued, location: RepoLocation): Promise<string> {
  const branch = await lightWork(run, 'Commit the task').commitTask({ run: run.id, queued, ...location });
  if (needsCorrection(queued)) {
    const correction = await lightWork(run, 'Propose the correction').queueCorrection({ queued });
    run.journal.found({ correction });
    run.journal.note('notice', `The correction waits for a decision of its own: pawl approve ${correction} --apply`);
  }
  return branch;
}

/** Takes back what the decision of an earlier round wrote. The proposal waits again even if its task cannot be removed. */
export async function undoRound(run: RunState, queued: Queued, hasTask: boolean) {
  run.journal.note('notice', 'The decision is undone.');
  if (!hasTask) return;
  await lightWork(run, 'Remove the task')
    .removeTask({ run: run.id, queued })
    .catch((error) => run.journal.note('failed', reasonOf(error).message));
}
