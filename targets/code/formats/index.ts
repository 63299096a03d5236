import type { Harness } from '../../../config/fitness.ts';
import { benchmarkJs } from './benchmark-js.ts';
import { criterion } from './criterion.ts';
import type { Case, Format } from './format.ts';
import { go } from './go.ts';
import { hyperfine } from './hyperfine.ts';
import { mitata } from './mitata.ts';
import { pytestBenchmark } from './pytest-benchmark.ts';
import { tinybench } from './tinybench.ts';
import { vitest } from './vitest.ts';

export const FORMATS: Record<Harness, Format> = {
  vitest,
  tinybench,
  'benchmark.js': benchmarkJs,
  mitata,
  hyperfine,
  'pytest-benchmark': pytestBenchmark,
  go,
  criterion,
};

/** No harness's line is longer, and this bounds the time that a pattern can take. */
const LONGEST_LINE = 1000;

export const readCases = (harness: Harness, lines: string[]): Case[] =>
  FORMATS[harness].read(lines.filter(({ length }) => length <= LONGEST_LINE));

/** The harness that has the most results in this output. */
export function detectHarness(lines: string[]): Harness | undefined {
  const counts = (Object.keys(FORMATS) as Harness[]).map((name) => ({ name, cases: readCases(name, lines).length }));
  return counts.filter(({ cases }) => cases > 0).sort((a, b) => b.cases - a.cases)[0]?.name;
}
