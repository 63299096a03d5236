import { z } from 'zod';
import { command, listOf, projectPath } from './values.ts';

/** The keys of `fitness.lighthouse` that say what to serve and how to visit it. */
export const siteKeys = {
  serve: projectPath.optional().describe('The folder to serve, after the build'),
  start: command.optional().describe('A command that serves the site on $PORT'),
  fallback: projectPath.optional().describe('The file in `serve` that answers routes without a file'),
  login: projectPath.optional().describe('A Puppeteer script that signs in before each visit'),
  pages: listOf(z.string().min(1), 20).prefault(['/']),
  device: z.enum(['mobile', 'desktop']).default('mobile'),
};

export type SiteConfig = z.infer<z.ZodObject<typeof siteKeys>>;
