/**
 * A fast sample of a page has `performance` (0 to 100), `fcpMs`, `lcpMs`, `tbtMs`, `cls`, `speedIndexMs` and `bytes`.
 * A full one adds `accessibility`, `best-practices` and `seo`. An input sample is a visit of another kind, and has only
 * `inpMs`. A command has one depth, `fast`.
 */
export type Depth = 'fast' | 'full' | 'input';

/** Finite numbers, by metric. */
export type Values = Record<string, number>;

export type SideName = 'before' | 'after';

/** A sample that the rule asks for. */
export interface SampleRequest {
  side: SideName;
  source: string;
  depth: Depth;
  /** Only `paired` samples, taken in turn from both sides, can confirm anything. */
  stage: 'stored' | 'screen' | 'paired';
}

export interface Sample extends SampleRequest {
  values: Values;
}

/**
 * A measuring procedure without I/O: it yields the sample that it wants, is given the values, and returns its result.
 * Fed the same values it takes the same course, so it can be resumed, checked again later, and simulated.
 */
export type Plan<Result> = Generator<SampleRequest, Result, Values>;

/** Asks for a sample and adds it to the log. */
export function* take(log: Sample[], request: SampleRequest): Plan<void> {
  log.push({ ...request, values: yield request });
}

/** Pairs go AB, BA, AB, …, so that neither drift nor going first favours a side. */
export const orderOfPair = (index: number): SideName[] => (index % 2 ? ['after', 'before'] : ['before', 'after']);

/** One sample of each side. */
export function* takePair(log: Sample[], source: string, depth: Depth, index: number): Plan<void> {
  for (const side of orderOfPair(index)) yield* take(log, { side, source, depth, stage: 'paired' });
}

/** Runs a plan through the samples taken so far, to the next sample that it wants or to its result. */
export function replay<Result>(plan: Plan<Result>, samples: Sample[]): IteratorResult<SampleRequest, Result> {
  return samples.reduce((step, { values }) => (step.done ? step : plan.next(values)), plan.next());
}
