import { z } from 'zod';
import { Name, RunInput } from '../inputs.ts';

const name = Name.optional();

export const ReviewInput = RunInput.extend({
  ref: name,
  patch: name,
  votes: name,
  /** The agent or reviewer that made the change. */
  author: z.string().min(1).max(200).optional(),
  /** What the change is meant to do. */
  task: z.string().max(20_000).optional(),
}).refine(
  ({ ref, patch, votes }) => [ref, patch, votes].filter(Boolean).length === 1,
  'give exactly one of ref, patch and votes',
);
export type ReviewInput = z.infer<typeof ReviewInput>;
