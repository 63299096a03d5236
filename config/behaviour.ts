import { z } from 'zod';
import { listOf, projectPath } from './values.ts';

export const BehaviourConfig = z.strictObject({
  enabled: z.boolean().default(true),
  journeys: listOf(projectPath, 20).default([]).describe('Puppeteer scripts that must pass on a candidate'),
});
export type BehaviourConfig = z.infer<typeof BehaviourConfig>;
