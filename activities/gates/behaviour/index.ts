import { cancellationSignal } from '@temporalio/activity';
import type { BehaviourResult } from '../../../domain/behaviour/results.ts';
import type { Services } from '../../run.ts';

export const createBehaviourActivities = ({ openRun }: Services) => ({
  async checkBehaviour({ run, after }: { run: string; after: string }): Promise<BehaviourResult> {
    const { checkCommit } = await import('./check.ts');
    return checkCommit(await openRun(run), after, cancellationSignal());
  },
});
