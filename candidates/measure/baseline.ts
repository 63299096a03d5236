import type { Notice } from '../../domain/events.ts';
import type { Baseline, Total } from '../../domain/measurement/results.ts';
import { contrast, survey } from '../../domain/measurement/surveys.ts';
import { shortCommit } from '../../domain/text.ts';
import { timingsOf } from './knowledge.ts';
import { metricsOfRun } from './metrics.ts';
import { type Context, carryOut, learntOf, memoriesOf, onQuietMachine, retriesOf } from './sampling.ts';

/** With `brief`, one sample of each source: enough to know that the start can be measured, and what it fails. */
export async function measureBaseline(context: Context, brief = false): Promise<Baseline & { notices: Notice[] }> {
  const { run, targets } = context;
  const { fitness } = run.config;
  for (const target of targets) await target.checkConfig?.(run);
  const discovery = await metricsOfRun(context);
  const setup = {
    metrics: discovery.metrics,
    samples: brief ? 1 : fitness.samples.baseline,
    maxPairs: fitness.samples.confirm,
  };
  const samplesKey = run.key('measurements', brief ? 'baseline-brief.json' : 'baseline.json');
  return onQuietMachine(context, { before: run.start, after: run.start }, async (sampling) => {
    const { result, samples, seconds, throttling, failures } = await carryOut(sampling, samplesKey, setup, survey);
    await timingsOf(run, run.start, throttling).saveSamples(samples, 'before');
    const { reports, notices } = await learntOf(context, run.start, throttling);
    const retries = retriesOf(discovery.failures.concat(failures ?? []));
    return { metrics: result, seconds, samplesKey, throttling, reports, notices: [...notices, ...retries] };
  });
}

export async function ensureStartIsKnown(context: Context) {
  const outdated = await Promise.all(memoriesOf(context).map((memory) => memory.isStartOutdated(context.run)));
  if (outdated.includes(true)) await measureBaseline(context, true);
}

/** Measures the best commit against the start, on fresh samples. */
export async function measureTotal(context: Context, best: string): Promise<Total & { notices?: Notice[] }> {
  const { run } = context;
  const setup = { metrics: (await metricsOfRun(context)).metrics, pairs: run.config.fitness.samples.total };
  const samplesKey = run.key('measurements', `total-${shortCommit(best)}.json`);
  await ensureStartIsKnown(context);
  return onQuietMachine(context, { before: run.start, after: best }, async (sampling) => {
    const { result, samples, seconds, throttling, failures } = await carryOut(sampling, samplesKey, setup, contrast);
    const { reports } = await learntOf(context, best);
    const notices = retriesOf(failures);
    return { metrics: result, samples: samples.length, seconds, samplesKey, throttling, notices, reports };
  });
}
