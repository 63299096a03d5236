import { z } from 'zod';

export const BehaviourFinding = z.object({
  /** `broken` discards the candidate, `unverified` escalates it, `noted` may be meant and does neither. */
  severity: z.enum(['broken', 'unverified', 'noted']),
  kind: z.string(),
  /** The page, or in a library the function. */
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
  /** What was compared of a library, in sentences. */
  compared: z.string().optional(),
  /** What the derived inputs and `behaviour.command` were drawn with. */
  seed: z.int().optional(),
  seconds: z.number(),
});
export type BehaviourResult = z.infer<typeof BehaviourResult>;

export const ONLY_CHECKS = 'Behaviour was not compared: only the checks ran.';

const WORST_FIRST = ['broken', 'unverified'] as const;

export const verdictOf = (findings: BehaviourFinding[]): BehaviourResult['verdict'] =>
  WORST_FIRST.find((worst) => findings.some(({ severity }) => severity === worst)) ?? 'passed';
