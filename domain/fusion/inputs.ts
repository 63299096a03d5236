import { z } from 'zod';
import { RunInput } from '../inputs.ts';

const text = z.string().trim().min(1).max(20_000);

export const FuseInput = RunInput.extend({
  task: text,
  test: text.optional(),
  live: text
    .transform((live) => (live.startsWith('journey:') ? { journey: live.slice('journey:'.length).trim() } : live))
    .optional(),
});
