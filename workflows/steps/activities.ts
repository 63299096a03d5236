import { type ActivityOptions, scheduleActivity, uuid4 } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import { QUEUES, type Queue } from '../../domain/queues.ts';
import { clip } from '../../domain/text.ts';
import { untilDone } from './holds.ts';

/**
 * Each step enforces its own time limit, so the one here is only a backstop. What matters is the heartbeat: it is how
 * a dead worker is noticed, and how a cancellation arrives. Retries cover crashes; a `PawlError` is never retried.
 */
const POLICY = {
  startToCloseTimeout: '2 days',
  heartbeatTimeout: '15s',
  retry: { maximumAttempts: 6, initialInterval: '500ms' },
} satisfies ActivityOptions;

const on = (taskQueue: Queue) => (summary: string, more?: ActivityOptions) => {
  const step = (name: string) => (input: unknown) => {
    // One id however often it is offered, since a step may have stored an agent's answer under it.
    const options = { ...POLICY, ...more, taskQueue, summary: clip(summary, 120), activityId: uuid4().slice(-12) };
    return untilDone(() => scheduleActivity(name, [input], options));
  };
  return new Proxy({} as Activities, { get: (_, name) => step(String(name)) });
};

/** Each takes the line that labels the step in Temporal's UI and the terminal: `lightWork('Prepare').prepareRun(…)`. */
export const lightWork = on(QUEUES.main);
export const agentWork = on(QUEUES.agent);
export const measureWork = on(QUEUES.measure);
