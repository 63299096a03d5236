import { cancellationSignal } from '@temporalio/activity';
import type { BehaviourResult } from '../domain/behaviour.ts';
import type { Services } from '../platform/runs/run.ts';

export const createBehaviourActivities = ({ openRun }: Services) => ({
  async checkBehaviour({ run, after }: { run: string; after: string }): Promise<BehaviourResult> {
    const { checkCommit } = await import('../candidates/behaviour.ts');
    return checkCommit(await openRun(run), after, cancellationSignal());
  },
});
