import { z } from 'zod';
import { Reason } from '../reasons.ts';

const Metric = z.object({
  /** Where the number comes from: a page such as `/`, or `command`. */
  source: z.string(),
  /** `performance`, `accessibility`, `best-practices`, `seo`, `lcpMs`, …, or a name that the command prints. */
  metric: z.string(),
  goal: z.enum(['min', 'max']),
  unit: z.string().optional(),
});

/** One metric of one commit. */
export const MetricSummary = Metric.extend({
  median: z.number(),
  min: z.number(),
  max: z.number(),
  samples: z.int(),
  /** The step between two samples that is exceeded one time in four. */
  noise: z.number(),
  /** The gain that the rule would find about nine times in ten. */
  detectable: z.number(),
  /** The loss that a candidate must be shown to stay within. Null for a metric that is only reported. */
  margin: z.number().nullable(),
});
export type MetricSummary = z.infer<typeof MetricSummary>;

/** One metric, from one commit to another. The change and its interval are after minus before, in the metric's unit. */
export const MetricChange = Metric.extend({
  before: z.number(),
  after: z.number(),
  change: z.number(),
  /** 95%. Null where there are too few fresh samples to give one. */
  interval: z.tuple([z.number(), z.number()]).nullable(),
  status: z.enum(['improved', 'held', 'regressed', 'undecided']),
  /** The loss that counts as held. Null for a metric that is only reported. */
  margin: z.number().nullable(),
});
export type MetricChange = z.infer<typeof MetricChange>;

/** Lighthouse simulates a slow phone from a fast load, or applies the slowness to the load itself. */
export const THROTTLINGS = ['simulated', 'applied'] as const;
export type Throttling = (typeof THROTTLINGS)[number];

const Measurement = z.object({
  /** By page. */
  throttling: z.record(z.string(), z.enum(THROTTLINGS)).optional(),
  seconds: z.number(),
  /** The store key of the samples, with all else that the result can be recomputed from. */
  samplesKey: z.string().optional(),
  /** The store keys of Lighthouse's reports on the measured commit, by page. */
  reports: z.record(z.string(), z.string()).optional(),
});

export const Baseline = Measurement.extend({ metrics: z.array(MetricSummary) });
export type Baseline = z.infer<typeof Baseline>;

export const Comparison = Measurement.extend({
  keep: z.boolean(),
  reason: Reason,
  metrics: z.array(MetricChange),
  samples: z.int(),
});
export type Comparison = z.infer<typeof Comparison>;

/** The best commit against the start, on fresh samples. */
export const Total = Measurement.extend({ metrics: z.array(MetricChange), samples: z.int() });
export type Total = z.infer<typeof Total>;
