import { z } from 'zod';
import { runIdOf } from './inputs.ts';

export const PublishInput = z.strictObject({
  /** The approved run or proposal. */
  id: z
    .string()
    .min(1)
    .refine((id) => runIdOf(id) === id, 'is not the id of a run'),
});
