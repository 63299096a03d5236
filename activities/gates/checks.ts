import { cancellationSignal } from '@temporalio/activity';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import { runStep } from '../checkouts/step.ts';
import type { Services } from '../run.ts';

export const createCheckActivities = ({ openRun }: Services) => ({
  /** Setup, the build and the checks, in a throwaway checkout. Null if all of them pass. */
  async checkCommit(input: { run: string; commit: string }): Promise<Reason | null> {
    const run = await openRun(input.run);
    try {
      const signal = cancellationSignal();
      await using build = await run.build(input.commit, signal);
      for (const check of run.config.checks) await runStep(run, 'check', check, build, signal);
      return null;
    } catch (error) {
      if (error instanceof PawlError && error.code === 'check-failed') return error.reason;
      throw error;
    }
  },
});
