// What a benchmark measures. Unless the config says so, that is read from one run of it on the starting commit.

import { type CommandConfig, declaredMetrics, type Harness, MOST_COMMAND_METRICS } from '../../config/fitness.ts';
import { sum } from '../../domain/lists.ts';
import { type Found, GEOMEAN, goalByName, HARNESS_MEMORY } from '../../domain/measurement/command.ts';
import type { Values } from '../../domain/measurement/samples.ts';
import { median } from '../../domain/measurement/statistics.ts';
import { RESULTS_PRINTED } from '../../domain/measurement/trust.ts';
import { PawlError } from '../../domain/reasons.ts';
import { clip, firstLine, printable } from '../../domain/text.ts';
import type { Case } from './formats/format.ts';
import { detectHarness, FORMATS, readCases } from './formats/index.ts';
import { namesPrinted, readPrinted, timesPrinted } from './printed.ts';
import { type Mask, type Output, unmeasurable } from './sampling/execute.ts';

export interface Suite {
  format: NonNullable<CommandConfig['format']>;
  metrics: Found[];
  /** The script prints in a way of its own, so the results are those that the probe got from the harness. */
  isFromProbe?: boolean;
}

const MOST_CASES = 500;
const UNITS = { s: 1e9, ms: 1e6, µs: 1e3, ns: 1 };
/** Of tinybench, which needs the most: each timing is in several arrays, and those grow by copying. */
const BYTES_A_TIMING = 100;

const isPossible = (nanoseconds: number) => nanoseconds > 0 && nanoseconds < Number.POSITIVE_INFINITY;

const unitFor = (nanoseconds: number) => Object.entries(UNITS).find(([, size]) => nanoseconds >= size)?.[0] ?? 'ns';

const geometricMean = (values: number[]) => Math.exp(sum(values.map(Math.log)) / values.length);

/** The time of each case, under a name that no other has. */
function timesByName(harness: Harness, cases: Case[], mask: Mask): Map<string, number> {
  const times = new Map<string, number>();
  for (const [name, same] of Map.groupBy(cases, (each) => clip(printable(mask(each.name)).trim(), 150))) {
    const all = same.map(({ nanoseconds }) => nanoseconds);
    const isTaken = name === GEOMEAN || name.startsWith('process.');
    for (const [index, time] of (FORMATS[harness].repeatsCases ? [median(all)] : all).entries())
      times.set(index > 0 || isTaken ? `${name} #${index + 1}` : name, time);
  }
  return times;
}

function suiteOfCases(format: Harness, lines: string[], mask: Mask): Suite | undefined {
  const times = [...timesByName(format, readCases(format, lines), mask)].filter(([, time]) => isPossible(time));
  if (times.length === 0) return undefined;
  if (times.length > MOST_CASES)
    throw new PawlError(
      'bad-config',
      `The benchmark has ${times.length} cases, and the limit is ${MOST_CASES}. Choose some in \`fitness.command.run\`.`,
    );
  const mean = geometricMean(times.map(([, time]) => time));
  const cases = times.map(([name, time]): Found => ({ name, goal: 'min', unit: unitFor(time), isCase: true }));
  return { format, metrics: [{ name: GEOMEAN, goal: 'min', unit: unitFor(mean) }, ...cases] };
}

function suiteOfNumbers(lines: string[]): Suite | undefined {
  const metrics = namesPrinted(lines).flatMap((name) => {
    const goal = goalByName(name);
    return goal ? { name, goal } : [];
  });
  return metrics.length > 0 ? { format: 'json', metrics: metrics.slice(0, MOST_COMMAND_METRICS) } : undefined;
}

/** The suite that the config describes in full, if it does. */
export function declaredSuite(config: CommandConfig): Suite | undefined {
  const metrics = declaredMetrics(config);
  return metrics && { format: config.format ?? 'json', metrics };
}

export function discoverSuite({ format }: CommandConfig, { lines, probed }: Output, mask: Mask): Suite {
  const harness = format === 'json' || format === 'none' ? undefined : (format ?? detectHarness(lines));
  const printed = harness ? suiteOfCases(harness, lines, mask) : suiteOfNumbers(lines);
  if (printed) return printed;
  const fromProbe = (format ?? 'benchmark.js') === 'benchmark.js' && suiteOfCases('benchmark.js', probed, mask);
  if (fromProbe) return { ...fromProbe, isFromProbe: true };
  const last = firstLine(mask(lines.findLast((line) => line.trim()) ?? ''));
  throw unmeasurable(
    [
      `printed no result ${format ? `in the format ${format}` : 'that pawl can read'}.${last && ` Its last line is: ${last}`}`,
      `pawl reads ${Object.keys(FORMATS).join(', ')}, and a line like {"ms": 12.5}.`,
      'Name other numbers under `fitness.command.metrics`, or set `format: none` to have pawl time the whole command.',
    ].join('\n'),
  );
}

/** The cases are those of the start: one that is new counts for nothing, and one that is gone gives no sample. */
function readSuite(harness: Harness, metrics: Found[], lines: string[], mask: Mask): Values {
  const cases = readCases(harness, lines);
  const times = timesByName(harness, cases, mask);
  function timeOf({ name }: Found): number {
    const time = times.get(name);
    if (time === undefined) throw unmeasurable(`printed no result for "${name}", which the starting commit has.`);
    if (!isPossible(time)) throw unmeasurable(`printed an impossible time for "${name}": ${time} ns.`);
    return time;
  }
  const mean = geometricMean(metrics.filter(({ isCase }) => isCase).map(timeOf));
  const inUnit = (each: Found) => (each.isCase ? timeOf(each) : mean) / UNITS[each.unit as keyof typeof UNITS];
  return {
    ...Object.fromEntries(metrics.map((each) => [each.name, inUnit(each)])),
    [HARNESS_MEMORY]: (BYTES_A_TIMING * sum(cases.map(({ timingsHeld }) => timingsHeld || 0))) / 1e6,
    [RESULTS_PRINTED]: cases.length,
  };
}

export function readValues({ format, metrics, isFromProbe }: Suite, { lines, probed }: Output, mask: Mask): Values {
  if (format === 'none') return {};
  if (format !== 'json') return readSuite(format, metrics, isFromProbe ? probed : lines, mask);
  const names = metrics.map(({ name }) => name);
  return { ...readPrinted(names, lines, mask), [RESULTS_PRINTED]: timesPrinted(names, lines) };
}
