import { cancellationSignal } from '@temporalio/activity';
import type { BehaviourResult } from '../../../domain/behaviour/results.ts';
import type { Services } from '../../run.ts';

export interface BehaviourCheck {
  run: string;
  candidate: number;
  /** The best commit, which the candidate was drafted on. */
  before: string;
  after: string;
}

export const createBehaviourActivities = ({ openRun }: Services) => ({
  async checkBehaviour({ run, before, after }: BehaviourCheck): Promise<BehaviourResult> {
    const { checkCommit } = await import('./check.ts');
    return checkCommit(await openRun(run), before, after, cancellationSignal());
  },
});
