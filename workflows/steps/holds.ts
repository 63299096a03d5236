import { ActivityFailure, ApplicationFailure, AsyncLocalStorage, isCancellation } from '@temporalio/workflow';
import { DECLINED } from '../../domain/queues.ts';
import type { Reason } from '../../domain/reasons.ts';
import { reasonOf } from './failures.ts';
import type { Steering } from './steering.ts';

interface Setting {
  steering: Steering;
  isDispensable?: boolean;
}

/** Each step needs this only when it fails, so it travels beside the calls and not through every one of them. */
const settings = new AsyncLocalStorage<Setting | undefined>();

/** In `work`, a step that has used up its attempts holds the run, and does not fail it. */
export const steeredBy = <Value>(steering: Steering, work: () => Promise<Value>) => settings.run({ steering }, work);

/** For work that the run can do without, and whose failure the caller deals with. It holds nothing. */
export function dispensable<Value>(work: () => Promise<Value>): Promise<Value> {
  const setting = settings.getStore();
  return settings.run(setting && { ...setting, isDispensable: true }, work);
}

/** Holds the run until `resume`. In work that is dispensable it does not, and resolves to false. */
export async function holdFor(reason: Reason): Promise<boolean> {
  const setting = settings.getStore();
  if (!setting || setting.isDispensable) return false;
  await setting.steering.hold(reason);
  return true;
}

/** Enough for a step to find its own worker among those of ten commands. */
const QUICK_OFFERS = 60;

/**
 * Each offer adds to the history, so after those the waits grow. They are random because Temporal serves workers in
 * turn: two runs that waited alike would each get the other's worker for ever.
 */
const waitAfter = (declines: number) =>
  Math.ceil((1 - Math.random()) * Math.min(100 * 1.3 ** Math.max(0, declines - QUICK_OFFERS), 900_000));

/** Offers a step again until a worker takes it, and again after a hold. Being declined uses up no attempt. */
export async function untilDone<Value>(offer: () => Promise<Value>): Promise<Value> {
  const setting = settings.getStore();
  for (let declines = 0; ; ) {
    try {
      return await offer();
    } catch (error) {
      if (!setting || !(error instanceof ActivityFailure) || isCancellation(error)) throw error;
      const { type, nonRetryable } =
        error.cause instanceof ApplicationFailure ? error.cause : { type: '', nonRetryable: false };
      if (type === DECLINED) await setting.steering.rest(waitAfter(declines++), 'Wait for a worker');
      // What is not retried is a finding, and would be the same again.
      else if (nonRetryable || !(await holdFor(reasonOf(error)))) throw error;
    }
  }
}
