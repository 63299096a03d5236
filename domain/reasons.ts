import { z } from 'zod';

/** Why a candidate got its verdict, or why a step failed. Codes are stable: records and scripts rely on them. */
export const REASONS = {
  improved: 'A metric improved beyond its tolerance and none fell',
  'within-noise': 'No gain could be told from noise',
  regression: 'A metric fell, or could not be shown to have held',
  identical: 'The served output is the same as before',
  repeated: 'The same patch was tried before',
  scope: 'The change leaves the allowed files, or is too large',
  conflict: 'The change does not apply to the commit it is meant for',
  'check-failed': 'Setup, the build or a check failed',
  unmeasurable: 'The page or the benchmark gave no usable number',
  behaviour: 'The site no longer does what it did',
  unverified: 'The change removes something whose loss nothing could test',
  review: 'The reviewers did not accept the change',
  selected: 'The judge chose this draft',
  outranked: 'The judge chose another draft',
  unjudged: 'No judge could choose among the drafts',
  unproven: 'The winner lacks a validation or a proof',
  empty: 'The agent changed nothing',
  timeout: 'The step ran out of time',
  'agent-error': 'The agent failed',
  outage: 'The agent failed on every call, in a way that may pass',
  'agent-unavailable': 'The agent has bad credentials, a spent quota or is not installed',
  'bad-reply': 'The reply does not have the required shape',
  'bad-config': 'The config is not valid',
  'bad-input': 'The input is not valid',
  'unsupported-repository': 'The repository needs something that pawl cannot do by itself',
  'missing-tool': 'A program that pawl needs is not installed',
  refused: 'The action is not allowed',
  internal: 'pawl itself failed',
} as const;

export type ReasonCode = keyof typeof REASONS;

export const Reason = z.object({ code: z.enum(Object.keys(REASONS) as ReasonCode[]), message: z.string() });
export type Reason = z.infer<typeof Reason>;

/** A failure that trying again cannot mend. Thrown in an activity, it reaches the workflow unretried, with its code. */
export class PawlError extends Error {
  readonly code: ReasonCode;

  constructor(code: ReasonCode, message: string) {
    super(message);
    this.code = code;
  }

  get reason(): Reason {
    return { code: this.code, message: this.message };
  }
}

/** A sample has failed in a way that is no matter of chance, as when there is no such page. */
export class LastingFailure extends PawlError {}

/** A disk is full or the store is out of reach, and the same call may well succeed later. A step waits for that. */
export class Outage extends Error {}

/** A failure that is worth another attempt, but only after a wait that the other side has named. */
export class TryLater extends Error {
  readonly afterMs: number;

  constructor(message: string, afterMs: number) {
    super(message);
    this.afterMs = afterMs;
  }
}
