import { metricsOf } from '../../config/fitness.ts';
import type { Metric } from '../../domain/measurement/metrics.ts';
import type { Comparison } from '../../domain/measurement/results.ts';
import { judge } from '../../domain/measurement/rule.ts';
import { PawlError, REASONS, type Reason } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import { factsByPage, knowledgeOf, reportsOf } from './knowledge.ts';
import { carryOut, type Sampling } from './sampling.ts';
import { signalOf } from './signals.ts';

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

async function decide(sampling: Sampling, candidate: number): Promise<Comparison> {
  const { run, builds } = sampling;
  const metrics = await metricsAtStake(sampling);
  if (!metrics.length) return unmeasured({ code: 'identical', message: REASONS.identical });

  const before = knowledgeOf(run, builds.before.commit);
  const after = knowledgeOf(run, builds.after.commit);
  const trial = {
    metrics,
    maxPairs: run.config.fitness.samples.confirm,
    stored: await before.samples(),
    behind: await before.behind(),
  };
  const name = `samples-${shortCommit(builds.before.commit)}-${shortCommit(builds.after.commit)}.json`;
  const samplesKey = run.key('candidates', candidate, name);
  const { result, samples, seconds } = await carryOut(sampling, samplesKey, trial, judge);

  const { log, behind, ...verdict } = result;
  await before.saveSamples(log, 'before');
  if (verdict.keep) {
    await after.saveSamples(log, 'after');
    await after.saveBehind(behind);
    // Pages that were not measured are served exactly as before.
    for (const [page, facts] of await factsByPage(run, builds.before.commit)) {
      if (!metrics.some(({ source }) => source === page)) await after.saveFacts(page, facts);
    }
  }
  return {
    ...verdict,
    samples: samples.length,
    seconds,
    samplesKey,
    reports: await reportsOf(run, builds.after.commit),
  };
}

/** A candidate that cannot be measured is discarded, and the run goes on. */
export const compareBuilds = (sampling: Sampling, candidate: number): Promise<Comparison> =>
  decide(sampling, candidate).catch((error) => {
    if (error instanceof PawlError && error.code === 'unmeasurable') return unmeasured(error.reason);
    throw error;
  });
