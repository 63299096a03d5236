import { cancellationSignal } from '@temporalio/activity';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import type { Services } from '../run.ts';

export const createCheckActivities = ({ openRun }: Services) => ({
  /** Setup, the build and the checks, in a throwaway checkout. Null if all of them pass. */
  async checkCommit(input: { run: string; commit: string }): Promise<Reason | null> {
    const run = await openRun(input.run);
    try {
      await run.check(input.commit, cancellationSignal());
      return null;
    } catch (error) {
      if (error instanceof PawlError && error.code === 'check-failed') return error.reason;
      throw error;
    }
  },
});
