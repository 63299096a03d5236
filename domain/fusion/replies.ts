import { z } from 'zod';

const confidence = z.enum(['high', 'low']);
const reason = z.string().transform((text) => text.slice(0, 1000));
const points = z.array(reason).max(30).default([]);

export const pickAmong = (labels: string[]) => z.object({ winner: z.enum(labels), confidence, reason });

/** What a judge tells the writer of a synthesis. */
export const Analysis = z.object({
  strengths: points.describe('What is worth keeping, each naming its draft'),
  defects: points.describe('What is wrong or missing, each naming its draft'),
  conflicts: points.describe('Where the drafts disagree, and which way is right'),
  confidence,
  reason,
});
export type Analysis = z.infer<typeof Analysis>;

export const Validation = z.object({ ok: z.boolean(), confidence, reason });
