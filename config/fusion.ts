import { z } from 'zod';
import { command, duration, listOf, projectPath, rule } from './values.ts';

const Rung = z.strictObject({
  panel: listOf(z.string(), 16)
    .refine((panel) => panel.length > 0, 'a panel needs at least one agent')
    .describe('The agents that draft at once; a later rung is tried when this one gives nothing'),
  maxOutputTokens: z.int().min(1).optional().describe('For each reply of a drafter'),
});

const checkRungs = rule<z.infer<typeof Rung>[]>((rungs, refuse) => {
  for (const [index, rung] of rungs.entries()) {
    const below = rungs[index - 1];
    if (below && rung.panel.length > below.panel.length)
      refuse([index, 'panel'], 'is wider than the panel before it; put the widest first');
    if (below?.maxOutputTokens && (rung.maxOutputTokens ?? Infinity) > below.maxOutputTokens)
      refuse([index, 'maxOutputTokens'], `must be set, and at most the ${below.maxOutputTokens} of the rung before it`);
  }
});

export const FusionConfig = z.strictObject({
  mode: z.enum(['select', 'synthesize']).default('select').describe('Pick one draft, or have a writer merge them'),
  rungs: z.array(Rung).max(5).superRefine(checkRungs).default([]),
  test: command.optional().describe('Must fail before the change and pass after it'),
  live: z
    .union([command, z.strictObject({ journey: projectPath })])
    .optional()
    .describe('Must pass against the winner'),
  timeout: duration.prefault('10m').describe('For each run of the test, and for the live proof'),
  asBuilder: z.boolean().default(false).describe('Whether the panel drafts the candidates of `evolve`'),
});
export type FusionConfig = z.infer<typeof FusionConfig>;
