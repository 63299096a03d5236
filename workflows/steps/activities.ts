import {
  ActivityFailure,
  type ActivityOptions,
  type ApplicationFailure,
  scheduleActivity,
  sleep,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import { DECLINED, QUEUES, type Queue } from '../../domain/queues.ts';
import { clip } from '../../domain/text.ts';
import { holdOrThrow } from './holds.ts';

/** The waits after a step was declined: short while its own worker is likely to be next in line, then long. */
const waitAfter = (declines: number) => Math.min(Math.round(50 * 1.3 ** declines), 30_000);

const isDeclined = (error: unknown) =>
  error instanceof ActivityFailure && (error.cause as ApplicationFailure).type === DECLINED;

/** Offers a step again until a worker takes it, and again after a hold. Being declined uses up no attempt. */
async function untilDone(step: () => Promise<unknown>) {
  for (let declines = 0; ; ) {
    try {
      return await step();
    } catch (error) {
      await (isDeclined(error) ? sleep(waitAfter(declines++), { summary: 'Wait for a worker' }) : holdOrThrow(error));
    }
  }
}

/**
 * Each step enforces its own time limit, so the one here is only a backstop. What matters is the heartbeat: it is how
 * a dead worker is noticed, and how a cancellation arrives. Retries cover crashes; a `PawlError` is never retried.
 */
const on = (taskQueue: Queue) => (summary: string) => {
  const options: ActivityOptions = {
    taskQueue,
    summary: clip(summary, 120),
    startToCloseTimeout: '2 days',
    heartbeatTimeout: '15s',
    retry: { maximumAttempts: 6, initialInterval: '500ms' },
  };
  const step = (name: string) => (input: unknown) => untilDone(() => scheduleActivity(name, [input], options));
  return new Proxy({} as Activities, { get: (_, name) => step(String(name)) });
};

/** Each takes the line that labels the step in Temporal's UI and the terminal: `lightWork('Prepare').prepareRun(…)`. */
export const lightWork = on(QUEUES.main);
export const agentWork = on(QUEUES.agent);
export const measureWork = on(QUEUES.measure);
