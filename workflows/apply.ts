import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import { type Decided, decide, repoLocationIn } from '../domain/approval.ts';
import { runIdOf } from '../domain/inputs.ts';
import { lightWork, NO_RUN } from './steps/activities.ts';
import { reasonOf } from './steps/failures.ts';
import { withRun } from './steps/frame.ts';
import { optional } from './steps/run.ts';
import { applyProposal } from './steps/tasks.ts';

/**
 * Writes the branch of what was approved without `apply`, or after its gate had closed. It is started under the id of that run, with the input of
 * an approval, and adds to that run's record.
 */
export async function apply(input?: unknown): Promise<Decided> {
  const id = runIdOf(workflowInfo().workflowId);
  const { journal, queued } = await lightWork(NO_RUN, 'Read the record').reopenRecord({ run: id });
  const { approval } = journal.status;
  if (approval?.state !== 'approved') return { accepted: false, why: 'only what is approved can be applied' };
  // It is approved, so the end of the wait no longer matters.
  let answer = decide({ ...approval, state: 'waiting' }, 'approve', input, approval.expiresAt);
  if (!answer.accepted) return answer;
  if (approval.branch) return { accepted: true, approval };

  const { by } = answer.approval;
  const location = repoLocationIn(input);
  const carried = { journal, steering: { pausedMs: 0 }, retired: [] };
  await withRun({ schema: z.unknown(), input, carried, prepare: () => ({ of: id }) }, async (run) => {
    try {
      const write = () =>
        queued
          ? applyProposal(optional(run), queued, location)
          : lightWork(optional(run), 'Create the branch').createBranch({
              run: id,
              commit: approval.subject,
              ...location,
            });
      const branch = await CancellationScope.nonCancellable(write);
      answer = { accepted: true, approval: { ...approval, apply: true, branch } };
      run.journal.note('applied', `The branch ${branch} is written, for ${by}.`);
      run.journal.update({ approval: answer.approval });
    } catch (error) {
      // The approval stands, and so does the run's outcome.
      answer = { accepted: false, why: reasonOf(error).message };
      run.journal.note('failed', answer.why);
    }
  });
  return answer;
}
