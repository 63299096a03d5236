import { proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import { QUEUES, type Queue } from '../../domain/queues.ts';
import { clip } from '../../domain/text.ts';

/**
 * Each step enforces its own time limit, so the one here is only a backstop. What matters is the heartbeat: it is how
 * a dead worker is noticed, and how a cancellation arrives. Retries cover crashes; a `PawlError` is never retried.
 */
const on = (taskQueue: Queue) => (summary: string) =>
  proxyActivities<Activities>({
    taskQueue,
    summary: clip(summary, 120),
    startToCloseTimeout: '2 days',
    heartbeatTimeout: '15s',
    retry: { maximumAttempts: 6, initialInterval: '500ms', maximumInterval: '30s' },
  });

/** Each takes the line that labels the step in Temporal's UI and the terminal: `lightWork('Prepare').prepareRun(…)`. */
export const lightWork = on(QUEUES.main);
export const agentWork = on(QUEUES.agent);
export const measureWork = on(QUEUES.measure);
