import { z } from 'zod';
import { command, listOf, projectPath } from './values.ts';

export const BehaviourConfig = z.strictObject({
  enabled: z.boolean().default(true).describe('Whether the gate runs'),
  command: command.optional().describe('Runs on both sides with PAWL_SEED; its output must be the same'),
  journeys: listOf(projectPath, 20).default([]).describe('Puppeteer scripts that must pass on a candidate'),
  controls: z.int().min(0).max(100).default(5).describe('Controls to use on each measured page and viewport'),
  otherPages: z.int().min(0).max(100).default(3).describe('Unmeasured pages to compare as well'),
});
export type BehaviourConfig = z.infer<typeof BehaviourConfig>;
