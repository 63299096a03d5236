import { ActivityFailure, ApplicationFailure, rootCause, TemporalFailure } from '@temporalio/workflow';
import { PawlError, REASONS, type Reason, type ReasonCode } from '../../domain/reasons.ts';

/** The reason in an error, whether it was thrown here or in an activity. */
export function reasonOf(error: unknown): Reason {
  if (error instanceof PawlError) return error.reason;
  const cause = error instanceof TemporalFailure ? error.cause : undefined;
  if (cause instanceof ApplicationFailure && cause.type && Object.hasOwn(REASONS, cause.type))
    return { code: cause.type as ReasonCode, message: cause.message };
  const step = error instanceof ActivityFailure ? `The step ${error.activityType} failed: ` : '';
  return { code: 'internal', message: `${step}${rootCause(error) ?? String(error)}` };
}
