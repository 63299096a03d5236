import { setTimeout as sleep } from 'node:timers/promises';
import { Context, log } from '@temporalio/activity';
import type { Store } from '../activities/store/store.ts';
import { Outage } from '../domain/reasons.ts';

const LONGEST_PAUSE_MS = 5000;

/** What each step waits for. It goes out with the heartbeat, which needs neither disk nor store. */
const troubles = new WeakMap<Context, string>();

export const troubleOf = (step: Context) => troubles.get(step);

/** Tries `work` until the outage is over, or the step is cancelled. A step may hold an answer that was paid for. */
export async function sitOut<Value>(work: () => Promise<Value>): Promise<Value> {
  const step = Context.current();
  try {
    for (let pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        if (!troubles.has(step)) log.warn('A step waits for an outage to end.', { outage: error.message });
        troubles.set(step, error.message);
      }
      await sleep(pause, undefined, { signal: step.cancellationSignal });
    }
  } finally {
    troubles.delete(step);
  }
}

/** The store as activities see it: one that is full or out of reach holds a step up, and does not fail it. */
export const patientStore = (store: Store): Store => ({
  ...store,
  put: (key, value) => sitOut(() => store.put(key, value)),
  get: (key) => sitOut(() => store.get(key)),
  open: (key) => sitOut(() => store.open(key)),
  list: (prefix) => sitOut(() => store.list(prefix)),
  remove: (prefix) => sitOut(() => store.remove(prefix)),
});
