import type { Notice } from '../../domain/events.ts';
import type { Contest } from '../../domain/measurement/evidence.ts';
import type { Metric } from '../../domain/measurement/metrics.ts';
import { advance, doubtsOf, type Marks } from '../../domain/measurement/ratchet.ts';
import type { Comparison } from '../../domain/measurement/results.ts';
import { holdGuards, judge } from '../../domain/measurement/rule.ts';
import type { Plan, Sample } from '../../domain/measurement/samples.ts';
import { REASONS, type Reason } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import type { Commits, Throttlings } from '../../platform/plugins/target.ts';
import { ensureStartIsKnown } from './baseline.ts';
import { flakinessOf } from './flakiness.ts';
import { timingsOf } from './knowledge.ts';
import { metricsOfRun } from './metrics.ts';
import {
  type Context,
  carryOut,
  isUnmeasurable,
  learntOf,
  memoriesOf,
  onQuietMachine,
  retriesOf,
  type Sampling,
  targetOf,
} from './sampling.ts';

type Compared = Comparison & { notices?: Notice[] };

const unmeasured = (reason: Reason): Comparison => ({ keep: false, reason, metrics: [], samples: 0, seconds: 0 });

/** The metrics of those targets to which the two builds may look different. */
async function metricsAtStake(sampling: Sampling, all: Metric[]): Promise<Metric[]> {
  const { run, builds } = sampling;
  if (builds.before.commit === builds.after.commit) return [];
  const atStake = [];
  const byTarget = Map.groupBy(all, ({ source }) => targetOf(sampling, source));
  for (const [target, metrics] of byTarget) {
    const [before, after] = await Promise.all(
      [builds.before, builds.after].map((build) => target.fingerprint(run, build)),
    );
    if (before === undefined || before !== after) atStake.push(...metrics);
  }
  return atStake;
}

/** Carries a plan out between two builds, stored under the candidate's number and the two commits. */
async function runPlan<Result>(
  sampling: Sampling,
  candidate: number,
  metrics: Metric[],
  stored: Sample[],
  plan: (contest: Contest) => Plan<Result>,
) {
  const { run, builds } = sampling;
  const name = `samples-${shortCommit(builds.before.commit)}-${shortCommit(builds.after.commit)}.json`;
  const samplesKey = run.key('candidates', candidate, name);
  const contest = { metrics, maxPairs: run.config.fitness.samples.confirm, stored };
  return { samplesKey, ...(await carryOut(sampling, samplesKey, contest, plan)) };
}

async function againstIncumbent(sampling: Sampling, candidate: number, all: Metric[]) {
  const metrics = await metricsAtStake(sampling, all);
  if (!metrics.length) return undefined;
  const incumbent = timingsOf(sampling.run, sampling.builds.before.commit, sampling.throttling);
  const done = await runPlan(sampling, candidate, metrics, await incumbent.samples(), judge);
  await incumbent.saveSamples(done.result.log, 'before');
  const { reason, ...further } = await flakinessOf(sampling, done.result.keep ? done.failures : []);
  return { ...done, further, result: reason ? { ...done.result, keep: false, reason } : done.result };
}

interface Winner {
  metrics: Metric[];
  log: Sample[];
  marks: Marks;
  throttling: Throttlings;
}

/** Stores what the next comparison needs if `after` becomes the incumbent. */
async function handOver(context: Context, commits: Commits, { metrics, log, marks, throttling }: Winner) {
  const timings = timingsOf(context.run, commits.after, throttling);
  await timings.saveSamples(log, 'after');
  await timings.saveMarks(marks);
  const measured = metrics.map(({ source }) => source);
  for (const memory of memoriesOf(context)) await memory.passOn(context.run, commits, measured, throttling);
}

async function decide(context: Context, candidate: number, commits: Commits): Promise<Compared> {
  const { run } = context;
  await ensureStartIsKnown(context);
  const { metrics } = await metricsOfRun(context);
  const main = await onQuietMachine(context, commits, (sampling) => againstIncumbent(sampling, candidate, metrics));
  if (!main) return unmeasured({ code: 'identical', message: REASONS.identical });
  const { log, ...verdict } = main.result;
  const { samplesKey, further, setup, throttling } = main;
  const { reports } = await learntOf(context, commits.after);
  const comparison = {
    ...verdict,
    samples: main.samples.length + further.samples,
    seconds: main.seconds + further.seconds,
    samplesKey,
    reports,
    throttling,
    notices: retriesOf(main.failures),
  };
  if (!verdict.keep) return comparison;

  const earlier = await timingsOf(run, commits.before, throttling).marks();
  let marks = advance(earlier, setup.metrics, log, commits);
  for (const [best, guards] of doubtsOf(earlier, setup.metrics, log, commits.before)) {
    const pair = { before: best, after: commits.after };
    const guarded = await onQuietMachine(context, pair, (sampling) =>
      runPlan(sampling, candidate, guards, [], holdGuards),
    );
    comparison.samples += guarded.samples.length;
    comparison.seconds += guarded.seconds;
    comparison.notices.push(...retriesOf(guarded.failures));
    const { reason } = guarded.result;
    if (reason) {
      const message = `Small losses have added up since ${shortCommit(best)}: ${reason.message}`;
      return { ...comparison, keep: false, reason: { ...reason, message }, samplesKey: guarded.samplesKey };
    }
    marks = advance(marks, guards, guarded.result.log, pair);
  }
  await handOver(context, commits, { metrics: setup.metrics, log, marks, throttling });
  return comparison;
}

/** A candidate that cannot be measured is discarded, and the run goes on. */
export const compareCommits = (context: Context, candidate: number, commits: Commits): Promise<Compared> =>
  decide(context, candidate, commits).catch((error) => {
    if (isUnmeasurable(error)) return unmeasured(error.reason);
    throw error;
  });
