import { z } from 'zod';

/** A Lighthouse audit that a page did not pass, cut down to what a builder can act on. Its text comes from the page. */
export const Audit = z.object({
  /** Lighthouse's id, such as `render-blocking-insight`. */
  id: z.string(),
  /** The configured page, such as `/`. */
  page: z.string(),
  category: z.enum(['performance', 'accessibility', 'best-practices', 'seo']),
  title: z.string(),
  displayValue: z.string().optional(),
  /** Lighthouse's estimate of what a fix saves, in the metric's own unit: `{ LCP: 450 }`. */
  savings: z.record(z.string(), z.number()),
  items: z.array(
    z.object({
      /** A path such as `/css/site.css` for the site's own files, else the whole address. */
      url: z.string().optional(),
      selector: z.string().optional(),
      snippet: z.string().optional(),
      wastedBytes: z.number().optional(),
      wastedMs: z.number().optional(),
      note: z.string().optional(),
    }),
  ),
});
export type Audit = z.infer<typeof Audit>;
