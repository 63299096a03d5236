import { z } from 'zod';
import type { Audit } from './audits.ts';

/** What the process that applies recipes reads on stdin. */
export interface RecipeJob<Config> {
  config: Config;
  audits: Audit[];
  tried: string[];
}

/** What it prints. `summary` is null when no recipe is left; `notes` say what was left alone, and why. */
export const Outcome = z.object({ summary: z.string().nullable(), notes: z.array(z.string()) });
export type Outcome = z.infer<typeof Outcome>;
