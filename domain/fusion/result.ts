import { z } from 'zod';
import type { Reason, ReasonCode } from '../reasons.ts';

/** One thing that the winner had to stand up to. Only `passed` everywhere is a success. */
export const FusionStep = z.object({
  step: z.enum(['judge', 'validation', 'test', 'live']),
  result: z.enum(['passed', 'doubtful', 'failed']),
  message: z.string(),
});
export type FusionStep = z.infer<typeof FusionStep>;

/** What a fusion adds to its record. */
export const Fusion = z.object({
  task: z.string(),
  /** What really happened, which after a fallback is not what was configured. */
  mode: z.enum(['select', 'synthesize']),
  /** The last rung that was used, from 1, and the repair rounds on it. */
  rung: z.int(),
  repairRounds: z.int(),
  hurdles: z.array(FusionStep).optional(),
});
export type Fusion = z.infer<typeof Fusion>;

/** What a drafter can act on, best first. It can do nothing about an outage. */
const USEFUL: ReasonCode[] = ['check-failed', 'scope', 'bad-reply', 'empty', 'timeout'];

export const mostUseful = (errors: Reason[]): Reason | undefined =>
  USEFUL.flatMap((code) => errors.filter((error) => error.code === code))[0];
