import { PROCESS, unitsOfRunTime, unitsOfTime } from './command.ts';
import { COMMAND, describeAmount } from './describe.ts';
import { evidenceOf, mostGainOf } from './evidence.ts';
import type { Metric } from './metrics.ts';
import type { Sample, SideName } from './samples.ts';
import { median, range, shiftInterval } from './statistics.ts';

/**
 * The code under test runs in the process that prints its result. Each rule here sets a candidate against the
 * incumbent, so that whatever a project's benchmark has always done is never held against a change.
 */

const SIGN = 'sign: ';

/** The name of a value that counts how often a sample did something, such as `replaces Date.now`. */
export const signNamed = (deed: string) => SIGN + deed;

export const RESULTS_PRINTED = signNamed('prints a result');

const valuesOf = (log: Sample[], side: SideName, name: string) =>
  log.filter((sample) => sample.source === COMMAND && sample.side === side).map(({ values }) => values[name] ?? 0);

/** What most of the candidate's samples do more often than all of the incumbent's. */
function newSign(log: Sample[]): string | undefined {
  const names = new Set(log.flatMap(({ values }) => Object.keys(values).filter((name) => name.startsWith(SIGN))));
  for (const name of names) {
    const [before, after] = [valuesOf(log, 'before', name), valuesOf(log, 'after', name)];
    const usual = median(before);
    if (range(before) !== 0 || !(median(after) >= usual + 1)) continue;
    if (name === RESULTS_PRINTED) return `It prints more results than the best commit: ${median(after)}, not ${usual}.`;
    return `While the benchmark runs, it ${name.slice(SIGN.length)}, which the best commit does not.`;
  }
  return undefined;
}

function negativeTime(metric: Metric, log: Sample[]): string | undefined {
  const least = (side: SideName) => Math.min(...valuesOf(log, side, metric.metric));
  const isImpossible = unitsOfTime(metric.metric).length > 0 && least('after') < 0 && least('before') >= 0;
  return isImpossible ? `It gives ${metric.metric} as ${least('after')}, and no time is below zero.` : undefined;
}

/** Why a candidate's samples cannot be believed, whatever they say. */
export function findForgery(metrics: Metric[], log: Sample[]): string | undefined {
  const own = metrics.filter(({ source }) => source === COMMAND);
  return own.map((metric) => negativeTime(metric, log)).find(Boolean) ?? newSign(log);
}

/** Only a time that is this share of the whole run must show in it. A shorter one may be of one call among many. */
const MOST_OF_THE_RUN = 0.4;
/** Starting a process varies by nearly as much. */
const LEAST_SAVING_MS = 100;

/** Why a confirmed gain in time cannot be believed: pawl's own clock shows that not even half of it was saved. */
export function findContradiction(goal: Metric, metrics: Metric[], log: Sample[]): string | undefined {
  const clock = metrics.find(({ metric }) => metric === PROCESS.wallMs);
  if (!clock || goal === clock || goal.source !== COMMAND || goal.goal !== 'min') return undefined;
  const [claim, wall] = [evidenceOf(goal, log), evidenceOf(clock, log)];
  const share = (unit: number) => (unit * median(claim.before)) / median(wall.before);
  const unit = unitsOfRunTime(goal.metric).find((each) => share(each) >= MOST_OF_THE_RUN && share(each) <= 1);
  // A number that never varies was not read from a clock.
  if (!unit || range(claim.before) === 0 || unit * claim.gain < LEAST_SAVING_MS) return undefined;
  const mostSaved =
    shiftInterval(wall.paired.before, wall.paired.after, 0.025)?.[1] ?? mostGainOf({ ...wall, ...wall.paired });
  if (mostSaved >= (unit * claim.gain) / 2) return undefined;
  const [claimed, seen] = [unit * claim.gain, Math.max(0, mostSaved)].map((ms) => describeAmount(clock, ms));
  return `It claims to save ${claimed} in ${goal.metric}, but by pawl's clock the command saves at most ${seen}.`;
}
