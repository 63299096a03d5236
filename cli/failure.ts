import { inspect } from 'node:util';
import { StoreRefusal } from '../activities/store/store.ts';
import { Outage, PawlError } from '../domain/reasons.ts';
import { exitStatusOf } from './result.ts';
import { print } from './terminal.ts';

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, INTERNAL and UNAVAILABLE. */
const PASSING = new Set<unknown>([1, 2, 4, 8, 13, 14]);

/** Whether a call failed because Temporal is down or too busy. The client wraps some of gRPC's errors, and not others. */
export const isUnreachable = (error: unknown): boolean =>
  error instanceof Error &&
  (('details' in error && 'code' in error && PASSING.has(error.code)) || isUnreachable(error.cause));

function describe(error: unknown): string {
  if (error instanceof PawlError || error instanceof Outage || error instanceof StoreRefusal) return error.message;
  if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return (error as Error).message;
  if (isUnreachable(error))
    return 'Temporal does not answer. Nothing is lost: when it is back, `pawl status` shows where things stand.';
  return inspect(error);
}

export function reportFailure(error: unknown) {
  print(`pawl: ${describe(error)}`, process.stderr);
  process.exitCode = exitStatusOf(error instanceof PawlError ? error.code : undefined);
}
