import { z } from 'zod';
import { siteKeys } from './lighthouse.ts';
import { command } from './values.ts';

const Metric = z.strictObject({ goal: z.enum(['min', 'max']), tolerance: z.number().nonnegative().optional() });

export const FitnessConfig = z.strictObject({
  lighthouse: z
    .strictObject(siteKeys)
    .refine(({ serve, start }) => (serve === undefined) !== (start === undefined), 'needs either `serve` or `start`')
    .optional(),
  command: z.strictObject({ run: command, metrics: z.record(z.string(), Metric) }).optional(),
});
export type FitnessConfig = z.infer<typeof FitnessConfig>;
