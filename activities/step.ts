import { activityInfo, cancellationSignal } from '@temporalio/activity';
import { callAgent } from '../agents/index.ts';
import type { Step } from '../candidates/step.ts';
import type { Target } from '../platform/plugins/target.ts';
import type { Services } from '../platform/runs/run.ts';
import { retryDuringOutage } from './outages.ts';

/** Makes an activity of work on a run. Its input names the run by its id. */
export type OnRun = <Input, Result>(
  work: (step: Step, input: Input) => Promise<Result>,
) => (input: Input & { run: string }) => Promise<Result>;

export const createOnRun =
  ({ openRun }: Services, all: Target[]): OnRun =>
  (work) =>
  async (input) => {
    const run = await openRun(input.run);
    const targets = all.filter((target) => target.sources(run.config).length > 0);
    const step = { id: activityInfo().activityId, run, signal: cancellationSignal(), targets };
    return work({ ...step, callAgent, retryDuringOutage }, input);
  };
