// The numbers that a `command` fitness gives.

/** A metric that a command prints. */
export interface Found {
  name: string;
  goal: 'min' | 'max';
  unit?: string;
  /** It is one case of a suite, and part of `GEOMEAN`. */
  isCase?: boolean;
}

/** The geometric mean of a suite's cases, in which a tenth off any of them counts the same. */
export const GEOMEAN = 'geomean';

/** What pawl measures itself of each run of the command. */
export const PROCESS = {
  wallMs: 'process.wallMs',
  cpuMs: 'process.cpuMs',
  peakMemoryMb: 'process.peakMemoryMb',
} as const;

/** In MB: the most that the harness needs for its own timings. Faster code gives it more of them to hold. */
export const HARNESS_MEMORY = 'process.harnessMemoryMb';

/** `heapUsedMb` has the words `heap`, `used` and `mb`. */
const wordsOf = (name: string) => (name.match(/[A-Z]?[a-zµ]+|[A-Z]+(?![a-z])/g) ?? []).join(' ').toLowerCase();

const RATE = /\b(ops|hz|rps|qps|fps|throughput)\b|\bper (s|sec|second|ms)\b/;
const TIME = /\b(ns|us|µs|ms|s|secs?|(nano|micro|milli)?seconds|nanos|micros|millis|time|duration|elapsed|latency)\b/;
const SIZE = /\b(bytes|[kmg]i?b|size|memory|rss|heap)\b/;
/** Such a number compares two others. */
const DIFFERENCE = /\b(delta|diff|change|saved|gain|offset|log|growth)\b/;

/** Which way is better, if the name tells. */
export function goalByName(name: string): Found['goal'] | undefined {
  const words = wordsOf(name);
  if (DIFFERENCE.test(words)) return undefined;
  if (RATE.test(words)) return 'max';
  return TIME.test(words) || SIZE.test(words) ? 'min' : undefined;
}

/** Whether the name is that of a time, and then the milliseconds in each unit that it may have. */
export function unitsOfTime(name: string): number[] {
  const words = wordsOf(name);
  if (goalByName(name) !== 'min' || !TIME.test(words)) return [];
  if (/\b(ns|nanos|nanoseconds)\b/.test(words)) return [1e-6];
  if (/\b(us|µs|micros|microseconds)\b/.test(words)) return [1e-3];
  if (/\b(ms|millis|milliseconds)\b/.test(words)) return [1];
  return /\b(s|secs?|seconds)\b/.test(words) ? [1000] : [1, 1000];
}

/** Such a time is of one call, in a run that may last equally long however quick that is. */
const OF_ONE_CALL = /\b(latency|per|each|op|call|mean|avg|average|median|min|max|best|p)\b/;

/** The units in which the name may give the time of a whole run. Only `elapsed` and `total` tell that with no unit. */
export function unitsOfRunTime(name: string): number[] {
  const [words, units] = [wordsOf(name), unitsOfTime(name)];
  return !OF_ONE_CALL.test(words) && (units.length === 1 || /\b(elapsed|total|wall)\b/.test(words)) ? units : [];
}
