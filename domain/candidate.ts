import { z } from 'zod';
import { BehaviourResult } from './behaviour.ts';
import { Comparison } from './measurement/results.ts';
import { Review } from './quorum/rule.ts';
import { Reason } from './reasons.ts';
import { Spend } from './usage.ts';

/** One commit on top of another, in pawl's mirror. */
export const Change = z.object({
  commit: z.string(),
  base: z.string(),
  /** The builder's own words. Nothing rests on them. */
  summary: z.string(),
  files: z.int(),
  /** The store key of the patch. A change that is too large or holds a secret has none, and nor is its commit kept. */
  patch: z.string().optional(),
  /** The same for the same edit, whichever commit it is made on. */
  fingerprint: z.string(),
  /** Why it is out of scope, if it is. */
  violation: z.string().optional(),
});
export type Change = z.infer<typeof Change>;

export const Verdict = z.enum(['kept', 'discarded', 'escalated', 'dropped']);
export type Verdict = z.infer<typeof Verdict>;

export const Candidate = z.object({
  number: z.int(),
  verdict: Verdict,
  reason: Reason,
  agent: z.string().optional(),
  /** Every agent that had a hand in it, where a panel made it. */
  authors: z.array(z.string()).optional(),
  /** How a panel came to its change. */
  mode: z.enum(['select', 'synthesize']).optional(),
  change: Change.optional(),
  repairRounds: z.int(),
  spend: Spend,
  /** Store keys of what the agent printed, one a call. */
  transcripts: z.array(z.string()),
  comparison: Comparison.optional(),
  behaviour: BehaviourResult.optional(),
  review: Review.optional(),
  /** The id under which an escalated candidate waits for its own decision. */
  escalation: z.string().optional(),
  at: z.iso.datetime(),
});
export type Candidate = z.infer<typeof Candidate>;

/** One line of what a builder is told about earlier attempts. */
export interface LedgerEntry {
  number: number;
  summary: string;
  verdict: Verdict | 'under way';
  reason: string;
}
