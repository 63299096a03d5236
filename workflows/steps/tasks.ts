import type { RepoLocation } from '../../domain/approval.ts';
import { needsCorrection, type Queued } from '../../domain/proposals/queued.ts';
import { lightWork } from './activities.ts';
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
