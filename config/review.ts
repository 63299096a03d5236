import { z } from 'zod';

const Seat = z.strictObject({
  agent: z.string().describe('The reviewer'),
  lens: z.string().trim().min(1).max(200).describe('What it looks for, such as security'),
});

export const ReviewConfig = z
  .strictObject({
    seats: z.array(Seat).max(16).default([]),
    quorum: z.int().min(2).max(16).default(2).describe('How many distinct reviewers must agree'),
    mode: z
      .enum(['preview', 'gate'])
      .default('preview')
      .describe('In `evolve` and `fuse`: only note the outcome, or act on it'),
  })
  .refine(({ mode, seats, quorum }) => mode === 'preview' || seats.length >= quorum, {
    path: ['seats'],
    error: 'a gate with fewer seats than its quorum would let nothing pass; add seats, or use mode: preview',
  });
export type ReviewConfig = z.infer<typeof ReviewConfig>;
