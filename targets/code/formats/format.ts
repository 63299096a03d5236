/** One result of a benchmark suite. */
export interface Case {
  name: string;
  /** The time of one call. */
  nanoseconds: number;
  /** How many timings the harness held in memory for it, if their number grows with the speed of the code. */
  timingsHeld?: number;
}

/** How one harness prints its results. */
export interface Format {
  /** The lines have no colours. It gives nothing for the output of another harness. */
  read(lines: string[]): Case[];
  /** Whether a name that comes again is the same case, run again. Otherwise it is another case. */
  repeatsCases?: boolean;
}

const NANOSECONDS: Record<string, number> = {
  ps: 1e-3,
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
};

/** `1,234.5`. NaN for anything else. */
export const numberOf = (text = '') => Number.parseFloat(text.replace(/[,']/g, ''));

export const nanosecondsOf = (amount?: string, unit = '') => numberOf(amount) * (NANOSECONDS[unit] ?? Number.NaN);
