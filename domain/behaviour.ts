import { z } from 'zod';

export const BehaviourFinding = z.object({
  /** `broken` discards the candidate, `unverified` escalates it, `noted` may be meant and does neither. */
  severity: z.enum(['broken', 'unverified', 'noted']),
  kind: z.string(),
  page: z.string(),
  /** Names the control, text or file, in words that a builder can repair from. */
  message: z.string(),
  /** The store key of a PNG that shows the difference. */
  picture: z.string().optional(),
});
export type BehaviourFinding = z.infer<typeof BehaviourFinding>;

export const BehaviourResult = z.object({
  verdict: z.enum(['passed', 'broken', 'unverified']),
  findings: z.array(BehaviourFinding),
  /** Store keys of whole-page screenshots. */
  screenshots: z.array(z.object({ page: z.string(), viewport: z.string(), before: z.string(), after: z.string() })),
  seconds: z.number(),
});
export type BehaviourResult = z.infer<typeof BehaviourResult>;
