import type { Depth } from './samples.ts';

/** An amount in a metric's unit: the larger of `absolute` and `relative` times the metric's level. */
export interface Allowance {
  absolute: number;
  relative: number;
}

export const ROLES = ['goal', 'guard', 'report'] as const;

/** How the rule treats one number of one source. */
export interface Metric {
  source: string;
  metric: string;
  goal: 'min' | 'max';
  /** A goal can earn a keep and is also guarded; a guard can only veto; the rest is only reported. */
  role: (typeof ROLES)[number];
  /** `content` follows from what is served, `timed` is noisy even when it looks steady, and a command may be either. */
  nature: 'content' | 'timed' | 'unknown';
  /** The cheapest sample that has it. */
  depth: Depth;
  /** A gain must be larger than this. */
  tolerance: Allowance;
  /** A loss up to this is accepted; noise may widen it. */
  margin: Allowance;
  /** How far noise may widen the margin while it is estimated from few samples. */
  widestMargin?: number;
  /** What a command's metric is counted in, where pawl knows it. */
  unit?: string;
  /** For a case of a suite: how many cases are guarded. They share one chance of a false alarm. */
  peers?: number;
  /** Another value of its samples, by whose growth it may grow too. */
  excusedBy?: string;
}

export const amountOf = ({ absolute, relative }: Allowance, level: number) =>
  Math.max(absolute, relative * Math.abs(level));

export const keyOf = ({ source, metric }: Pick<Metric, 'source' | 'metric'>) => `${metric} ${source}`;

/** The metrics that one kind of sample gives: a command's, a page's load's, or those of its response to input. */
export interface Series {
  source: string;
  metrics: Metric[];
  /** Its cheapest sample. */
  depth: Exclude<Depth, 'full'>;
}

export const cheapestOf = (depth: Depth): Series['depth'] => (depth === 'full' ? 'fast' : depth);

/** In the order of their first metrics. */
export const bySeries = (all: Metric[]): Series[] =>
  [...Map.groupBy(all, ({ source, depth }) => `${cheapestOf(depth)} ${source}`).values()].map((metrics) => {
    const { source, depth } = metrics[0] as Metric;
    return { source, metrics, depth: cheapestOf(depth) };
  });

/** The response to input takes samples of its own. Unless it is a goal, they are spent only on a winner. */
export const isOnlyForWinners = ({ depth, metrics }: Series) =>
  depth === 'input' && metrics.every(({ role }) => role !== 'goal');

/** The cheapest sample that has all these metrics of one series. */
export const deepestOf = (metrics: Metric[]): Depth => metrics.find(({ depth }) => depth !== 'fast')?.depth ?? 'fast';
