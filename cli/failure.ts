import { inspect } from 'node:util';
import { Outage, PawlError } from '../domain/reasons.ts';
import { DamagedFile, StoreRefusal } from '../platform/store/store.ts';
import { exitStatusOf } from './result.ts';
import { print } from './terminal.ts';

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, INTERNAL and UNAVAILABLE. */
const PASSING = new Set<unknown>([1, 2, 4, 8, 13, 14]);

/** gRPC's error behind a failed call to Temporal. The client wraps some of them, and not others. */
function grpcCause(error: unknown): { code: unknown; details: unknown } | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'details' in error && 'code' in error && typeof error.code === 'number' ? error : grpcCause(error.cause);
}

export const isTemporalFailure = (error: unknown) => grpcCause(error) !== undefined;

/** Whether a call failed because Temporal is down or too busy. */
export const isUnreachable = (error: unknown) => PASSING.has(grpcCause(error)?.code);

export function describeFailure(error: unknown): string {
  const isOwn = [PawlError, Outage, StoreRefusal, DamagedFile].some((kind) => error instanceof kind);
  if (isOwn || (error as NodeJS.ErrnoException).code === 'ENOSPC') return (error as Error).message;
  if (isUnreachable(error))
    return 'Temporal does not answer. Nothing is lost: when it is back, `pawl status` shows where things stand.';
  const refusal = grpcCause(error);
  return refusal ? `Temporal refused a call: ${refusal.details}` : inspect(error);
}

export function reportFailure(error: unknown) {
  print(`pawl: ${describeFailure(error)}`, process.stderr);
  process.exitCode = exitStatusOf(error instanceof PawlError ? error.code : undefined);
}
