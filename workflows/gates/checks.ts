import type { Checked } from '../../domain/checks/flakes.ts';
import type { Reason } from '../../domain/reasons.ts';
import { agentWork } from '../steps/activities.ts';
import type { RunState } from '../steps/run.ts';
import { failGate, type Gate, PASSED } from './gate.ts';

/** Why setup, the build or a check fails on a commit, if one does. Without `candidate`, the commit is the start. */
export async function findCheckFailure(run: RunState, commit: string, candidate?: number): Promise<Reason | undefined> {
  const { setup, build, checks } = run.config;
  if (!setup && !build && checks.length === 0) return undefined;
  await run.steering.unpaused();
  const work = agentWork(run, `${candidate ? `#${candidate}` : 'HEAD'}: build and check`);
  // The history of a run that an older pawl began holds the failure alone, or null.
  const result = (await work.checkCommit({ run: run.id, commit })) as Checked | Reason | null;
  if (!result || 'code' in result) return result ?? undefined;
  for (const { code, message } of result.notices) run.journal.note(code, message, candidate);
  return result.failure;
}

export const checks: Gate = {
  stage: 'draft',
  async check(run, { number, change }) {
    const failure = await findCheckFailure(run, change.commit, number);
    return failure ? failGate(run, number, failure, { isRepairable: true }) : PASSED;
  },
};
