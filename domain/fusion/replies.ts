import { z } from 'zod';

const confidence = z.enum(['high', 'low']);
const reason = z.string().transform((text) => text.slice(0, 1000));

export const pickAmong = (labels: string[]) => z.object({ winner: z.enum(labels), confidence, reason });

const points = z.array(z.string().max(2000)).max(50).default([]);

/** For a synthesis. The pick is asked for too, so that there is one to fall back on. */
export const analysisAmong = (labels: string[]) =>
  pickAmong(labels).extend({
    strengths: points.describe('What is worth keeping, each naming its draft'),
    defects: points.describe('What is wrong or missing, each naming its draft'),
    conflicts: points.describe('Where the drafts disagree, and which way is right'),
  });
export type Analysis = z.infer<ReturnType<typeof analysisAmong>>;

export const Validation = z.object({ ok: z.boolean(), confidence, reason });
export type Validation = z.infer<typeof Validation>;
