import { z } from 'zod';
import type { Config } from '../../../config/schema.ts';
import type { Audit } from '../../../domain/audits.ts';

/** What the child process reads on stdin. */
export interface Job {
  config: Config;
  audits: Audit[];
  tried: string[];
}

/** What it prints. `summary` is null when no recipe is left; `notes` say what was left alone, and why. */
export const Outcome = z.object({ summary: z.string().nullable(), notes: z.array(z.string()) });
export type Outcome = z.infer<typeof Outcome>;
