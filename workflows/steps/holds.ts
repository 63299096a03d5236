import { ActivityFailure, ApplicationFailure, AsyncLocalStorage, isCancellation } from '@temporalio/workflow';
import type { Reason } from '../../domain/reasons.ts';
import { reasonOf } from './failures.ts';

/** Resolves when a person says that the step may be tried again. */
type Hold = (reason: Reason) => Promise<void>;

const holds = new AsyncLocalStorage<Hold | undefined>();

/** In `work`, a step that has used up its attempts holds the run, and does not fail it. */
export const holdingWith = <Value>(hold: Hold, work: () => Promise<Value>) => holds.run(hold, work);

/** For work that the run can do without, and whose failure the caller deals with. It holds nothing. */
export const dispensable = <Value>(work: () => Promise<Value>) => holds.run(undefined, work);

/** A failure that is not retried is a finding, and would be the same again. */
const ranOutOfAttempts = (error: unknown) =>
  error instanceof ActivityFailure &&
  !isCancellation(error) &&
  !(error.cause instanceof ApplicationFailure && error.cause.nonRetryable);

/** Resolves if the step that threw this may be tried again. */
export async function holdOrThrow(error: unknown): Promise<void> {
  const hold = holds.getStore();
  if (!hold || !ranOutOfAttempts(error)) throw error;
  await hold(reasonOf(error));
}
