import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { Outage } from '../domain/reasons.ts';
import type { Store } from '../platform/store/store.ts';

const LONGEST_PAUSE_MS = 5000;

/** How one step bears an outage. */
interface Patience {
  giveUp: AbortSignal;
  /** What the step waits for now. It goes out with the heartbeat, which needs neither disk nor store. */
  outage?: string;
}

const patiences = new WeakMap<Context, Patience>();

/** Lets a step sit outages out until the signal comes. */
export function bePatient(step: Context, giveUp: AbortSignal): Readonly<Patience> {
  const patience = { giveUp };
  patiences.set(step, patience);
  return patience;
}

/** Tries `work` until the outage is over. A step that failed instead would lose what it holds, and may have paid for. */
export async function retryDuringOutage<Value>(work: () => Promise<Value>): Promise<Value> {
  const step = Context.current();
  const patience = patiences.get(step) as Patience;
  try {
    for (let pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        if (!patience.outage) step.log.warn('A step waits for an outage to end.', { outage: error.message });
        patience.outage = error.message;
      }
      await sleep(pause, undefined, { signal: patience.giveUp });
    }
  } finally {
    patience.outage = undefined;
  }
}

/** The store as activities see it: one that is full or out of reach holds a step up, and does not fail it. */
export const patientStore = (store: Store): Store => ({
  ...store,
  put: (key, value) => retryDuringOutage(() => store.put(key, value)),
  get: (key) => retryDuringOutage(() => store.get(key)),
  open: (key) => retryDuringOutage(() => store.open(key)),
  list: (prefix) => retryDuringOutage(() => store.list(prefix)),
  remove: (prefix) => retryDuringOutage(() => store.remove(prefix)),
});
