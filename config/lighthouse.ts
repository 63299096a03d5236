import { z } from 'zod';
import { THROTTLINGS } from '../domain/measurement/results.ts';
import { command, listOf, projectPath } from './values.ts';

/** A path on the site, always with its leading slash, so that `origin + page` can name no other host. */
const page = z
  .string()
  .trim()
  .min(1)
  .max(2000)
  .refine((path) => !/^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(path), 'must be a path on the site, such as /pricing.html')
  .transform((path) => path.replace(/^(\.?\/)?/, '/'));

const HostConfig = z.strictObject({
  https: z.boolean().default(true).describe('Whether it uses TLS. Without that, there is no HTTP/2'),
  http2: z.boolean().default(true).describe('Whether it speaks HTTP/2'),
  compression: z.enum(['brotli', 'gzip', 'none']).default('brotli').describe('The best that it does for text'),
});
export type HostConfig = z.infer<typeof HostConfig>;

const backend = z.url({ protocol: /^https?$/, error: 'must be an address, such as https://api.example.com' });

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
  host: HostConfig.optional().describe('For a host that does less than an ordinary one'),
  throttling: z
    .enum(THROTTLINGS)
    .optional()
    .describe('By default `applied` for a page that script paints, and `simulated` for any other'),
  backends: listOf(backend, 20).optional().describe("The site's own services, which pages reach live and unrecorded"),
};

export type SiteConfig = z.infer<z.ZodObject<typeof siteKeys>>;

export const hostOf = ({ host }: Pick<SiteConfig, 'host'>): HostConfig => host ?? HostConfig.parse({});
