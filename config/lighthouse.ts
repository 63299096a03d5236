import { z } from 'zod';
import { command, listOf, projectPath } from './values.ts';

/** A path on the site, always with its leading slash, so that `origin + page` can name no other host. */
const page = z
  .string()
  .trim()
  .min(1)
  .max(2000)
  .refine((path) => !/^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(path), 'must be a path on the site, such as /pricing.html')
  .transform((path) => path.replace(/^(\.?\/)?/, '/'));

/** The keys of `fitness.lighthouse` that say what to serve and how to visit it. */
export const siteKeys = {
  serve: projectPath.optional().describe('The folder to serve, after the build'),
  start: command.optional().describe('A command that serves the site on $PORT'),
  fallback: projectPath.optional().describe('The file in `serve` that answers routes without a file'),
  login: projectPath.optional().describe('A Puppeteer script that signs in before each visit'),
  pages: listOf(page, 20)
    .transform((pages) => [...new Set(pages)])
    .prefault(['/'])
    .describe('The paths to measure'),
  device: z.enum(['mobile', 'desktop']).default('mobile').describe('The device that Lighthouse emulates'),
};

export type SiteConfig = z.infer<z.ZodObject<typeof siteKeys>>;
