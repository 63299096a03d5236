import { z } from 'zod';
import { Iterations } from '../domain/inputs.ts';
import { duration } from './values.ts';

export const BudgetConfig = z.strictObject({
  iterations: Iterations.default(20).describe('The most candidates'),
  time: duration.prefault('8h').describe('No candidate is begun after this long'),
  tokens: z.int().positive().default(20_000_000).describe('The most tokens, of those that agents report'),
  costUsd: z.number().positive().default(20).describe('The most US dollars, of the cost that is known'),
  plateau: z.int().positive().default(8).describe('Stop after this many candidates in a row were not kept'),
  target: z.record(z.string(), z.number()).default({}).describe('Stop once each of these metrics has its value'),
});
