import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  isCancellation,
  scheduleActivity,
  uuid4,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import { DECLINED, QUEUES, type Queue } from '../../domain/queues.ts';
import { clip } from '../../domain/text.ts';
import { reasonOf } from './failures.ts';
import type { RunState } from './run.ts';

/**
 * Each step enforces its own time limit, so the one here is only a backstop. What matters is the heartbeat: it is how
 * a dead worker is noticed, and how a cancellation arrives. Retries cover crashes; a `PawlError` is never retried.
 */
const POLICY = {
  startToCloseTimeout: '2 days',
  heartbeatTimeout: '15s',
  retry: { maximumAttempts: 6, initialInterval: '500ms' },
} satisfies ActivityOptions;

/** Enough for a step to find its own worker among those of ten commands. */
const QUICK_OFFERS = 60;

/**
 * Each offer adds to the history, so after those the waits grow. They are random because Temporal serves workers in
 * turn: two runs that waited alike would each get the other's worker for ever.
 */
const waitAfter = (declines: number) =>
  Math.ceil((1 - Math.random()) * Math.min(100 * 1.3 ** Math.max(0, declines - QUICK_OFFERS), 900_000));

/** The run that takes a step. */
export type Caller = Pick<RunState, 'steering' | 'onFailure'>;

/** For a step that is taken outside any run. */
export const NO_RUN = null;

/** Offers a step again until a worker takes it, and again after a hold. Being declined uses up no attempt. */
async function untilDone<Value>(caller: Caller, offer: () => Promise<Value>): Promise<Value> {
  for (let declines = 0; ; ) {
    try {
      return await offer();
    } catch (error) {
      if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
      const cause = error.cause instanceof ApplicationFailure ? error.cause : undefined;
      if (cause?.type === DECLINED) await caller.steering.rest(waitAfter(declines++), 'Wait for a worker');
      // What is not retried is a finding, and would be the same again.
      else if (cause?.nonRetryable || caller.onFailure === 'throw') throw error;
      else await caller.steering.hold(reasonOf(error));
    }
  }
}

const on = (taskQueue: Queue) => (caller: Caller | typeof NO_RUN, summary: string, more?: ActivityOptions) => {
  const step = (name: string) => (input: unknown) => {
    // One id however often it is offered, since a step may have stored an agent's answer under it.
    const options = { ...POLICY, ...more, taskQueue, summary: clip(summary, 120), activityId: uuid4().slice(-12) };
    const offer = () => scheduleActivity(name, [input], options);
    return caller ? untilDone(caller, offer) : offer();
  };
  return new Proxy({} as Activities, { get: (_, name) => step(String(name)) });
};

/** Each takes the line that labels the step in Temporal's UI and the terminal: `lightWork(run, 'Prepare').prepareRun(…)`. */
export const lightWork = on(QUEUES.main);
export const agentWork = on(QUEUES.agent);
export const measureWork = on(QUEUES.measure);
