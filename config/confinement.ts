import { z } from 'zod';
import { listOf } from './values.ts';

export const ConfinementConfig = z.strictObject({
  enabled: z.boolean().default(true),
  env: listOf(z.string()).default([]).describe('Names of variables that steps may see'),
  read: listOf(z.string()).default([]).describe('Paths that steps may read'),
  write: listOf(z.string()).default([]).describe('Paths that steps may write'),
});
export type ConfinementConfig = z.infer<typeof ConfinementConfig>;
