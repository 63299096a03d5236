import { z } from 'zod';
import { Reason } from '../reasons.ts';

const Metric = z.object({
  /** Where the number comes from: a page such as `/`, or `command`. */
  source: z.string(),
  /** `performance`, `accessibility`, `best-practices`, `seo`, `lcpMs`, …, or a name that the command prints. */
  metric: z.string(),
  goal: z.enum(['min', 'max']),
});

/** One metric of one commit. */
export const MetricSummary = Metric.extend({
  median: z.number(),
  min: z.number(),
  max: z.number(),
  samples: z.int(),
});
export type MetricSummary = z.infer<typeof MetricSummary>;

/** One metric, from one commit to another. The change and its interval are after minus before, in the metric's unit. */
export const MetricChange = Metric.extend({
  before: z.number(),
  after: z.number(),
  change: z.number(),
  /** Null where there are too few samples to give one. */
  interval: z.tuple([z.number(), z.number()]).nullable(),
  status: z.enum(['improved', 'held', 'regressed', 'undecided']),
});
export type MetricChange = z.infer<typeof MetricChange>;

export const Baseline = z.object({ metrics: z.array(MetricSummary), seconds: z.number() });
export type Baseline = z.infer<typeof Baseline>;

export const Comparison = z.object({
  keep: z.boolean(),
  reason: Reason,
  metrics: z.array(MetricChange),
  samples: z.int(),
  seconds: z.number(),
});
export type Comparison = z.infer<typeof Comparison>;

/** The best commit against the start, on fresh samples. */
export const Total = z.object({ metrics: z.array(MetricChange), samples: z.int(), seconds: z.number() });
export type Total = z.infer<typeof Total>;
