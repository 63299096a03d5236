import { metricsOf } from '../../config/fitness.ts';
import type { Notice } from '../../domain/events.ts';
import type { Trial } from '../../domain/measurement/evidence.ts';
import type { Metric } from '../../domain/measurement/metrics.ts';
import { advance, doubtsOf, type Marks } from '../../domain/measurement/ratchet.ts';
import type { Comparison } from '../../domain/measurement/results.ts';
import { holdGuards, judge } from '../../domain/measurement/rule.ts';
import type { Plan, Sample, SideName } from '../../domain/measurement/samples.ts';
import { REASONS, type Reason } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import type { Run } from '../../platform/runs/run.ts';
import { signalOf } from '../../targets/index.ts';
import { ensureStartIsKnown } from './baseline.ts';
import { flakinessOf } from './flakiness.ts';
import { factsByPage, knowledgeOf, reportsOf, type Throttlings, timingsOf } from './knowledge.ts';
import { type Context, carryOut, isUnmeasurable, onQuietMachine, retriesOf, type Sampling } from './sampling.ts';

type Commits = Record<SideName, string>;

type Compared = Comparison & { notices?: Notice[] };

const unmeasured = (reason: Reason): Comparison => ({ keep: false, reason, metrics: [], samples: 0, seconds: 0 });

/** The metrics of those signals to which the two builds may look different. */
async function metricsAtStake({ run, signals, builds }: Sampling): Promise<Metric[]> {
  if (builds.before.commit === builds.after.commit) return [];
  const atStake = [];
  for (const [fitness, metrics] of Map.groupBy(metricsOf(run.config.fitness), ({ source }) =>
    signalOf(signals, source),
  )) {
    const [before, after] = await Promise.all(
      [builds.before, builds.after].map((build) => fitness.fingerprint(run, build)),
    );
    if (before === undefined || before !== after) atStake.push(...metrics);
  }
  return atStake;
}

/** Plays a trial between two builds, stored under the candidate's number and the two commits. */
async function play<Result>(
  sampling: Sampling,
  candidate: number,
  metrics: Metric[],
  stored: Sample[],
  plan: (trial: Trial) => Plan<Result>,
) {
  const { run, builds } = sampling;
  const name = `samples-${shortCommit(builds.before.commit)}-${shortCommit(builds.after.commit)}.json`;
  const samplesKey = run.key('candidates', candidate, name);
  const trial = { metrics, maxPairs: run.config.fitness.samples.confirm, stored };
  return { samplesKey, ...(await carryOut(sampling, samplesKey, trial, plan)) };
}

async function againstIncumbent(sampling: Sampling, candidate: number) {
  const metrics = await metricsAtStake(sampling);
  if (!metrics.length) return undefined;
  const incumbent = timingsOf(sampling.run, sampling.builds.before.commit, sampling.throttling);
  const played = await play(sampling, candidate, metrics, await incumbent.samples(), judge);
  await incumbent.saveSamples(played.result.log, 'before');
  const flaky = played.result.keep ? await flakinessOf(sampling, played.failures) : undefined;
  return flaky ? { ...played, result: { ...played.result, keep: false, reason: flaky } } : played;
}

interface Winner {
  metrics: Metric[];
  log: Sample[];
  marks: Marks;
  throttling: Throttlings;
}

/** Stores what the next comparison needs if `after` becomes the incumbent. */
async function handOver(run: Run, { before, after }: Commits, { metrics, log, marks, throttling }: Winner) {
  const timings = timingsOf(run, after, throttling);
  await timings.saveSamples(log, 'after');
  await timings.saveMarks(marks);
  const winner = knowledgeOf(run, after);
  for (const [page, method] of Object.entries(throttling))
    if (method === 'applied') await winner.addHabits(page, { needsApplied: true });
  // Pages that were not measured are served exactly as before.
  for (const [page, facts] of await factsByPage(run, before)) {
    if (!metrics.some(({ source }) => source === page)) await winner.saveFacts(page, facts);
  }
}

async function decide(context: Context, candidate: number, commits: Commits): Promise<Compared> {
  const { run } = context;
  await ensureStartIsKnown(context);
  const main = await onQuietMachine(context, commits, (sampling) => againstIncumbent(sampling, candidate));
  if (!main) return unmeasured({ code: 'identical', message: REASONS.identical });
  const { log, ...verdict } = main.result;
  const { samplesKey, seconds, setup, throttling } = main;
  const reports = await reportsOf(run, commits.after);
  const comparison = {
    ...verdict,
    samples: main.samples.length,
    seconds,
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
    const held = await onQuietMachine(context, pair, (sampling) => play(sampling, candidate, guards, [], holdGuards));
    comparison.samples += held.samples.length;
    comparison.seconds += held.seconds;
    comparison.notices.push(...retriesOf(held.failures));
    const { reason } = held.result;
    if (reason) {
      const message = `Small losses have added up since ${shortCommit(best)}: ${reason.message}`;
      return { ...comparison, keep: false, reason: { ...reason, message }, samplesKey: held.samplesKey };
    }
    marks = advance(marks, guards, held.result.log, pair);
  }
  await handOver(run, commits, { metrics: setup.metrics, log, marks, throttling });
  return comparison;
}

/** A candidate that cannot be measured is discarded, and the run goes on. */
export const compareCommits = (context: Context, candidate: number, commits: Commits): Promise<Compared> =>
  decide(context, candidate, commits).catch((error) => {
    if (isUnmeasurable(error)) return unmeasured(error.reason);
    throw error;
  });
