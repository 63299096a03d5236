import { cancellationSignal } from '@temporalio/activity';
import { metricsOf } from '../../config/fitness.ts';
import type { Notice } from '../../domain/events.ts';
import type { Baseline, Comparison, Total } from '../../domain/measurement/results.ts';
import { contrast, survey } from '../../domain/measurement/surveys.ts';
import { PawlError } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import type { Services } from '../run.ts';
import { compareCommits } from './compare.ts';
import { factsByPage, knowledgeOf, reportsOf } from './knowledge.ts';
import { type Context, carryOut, onQuietMachine } from './sampling.ts';
import { createSignals } from './signals.ts';

export function createFitnessActivities(services: Services) {
  const signals = createSignals();

  async function open(id: string): Promise<Context> {
    const run = await services.openRun(id);
    if (metricsOf(run.config.fitness).length > 0) return { run, signals, signal: cancellationSignal() };
    throw new PawlError('bad-config', 'There is nothing to measure: add `fitness.lighthouse` or `fitness.command`.');
  }

  const activities = {
    /** With `brief`, one sample of each source: enough to know that the start can be measured, and what it fails. */
    async measureBaseline(input: { run: string; brief?: boolean }): Promise<Baseline & { notices: Notice[] }> {
      const context = await open(input.run);
      const { run } = context;
      const { fitness } = run.config;
      const setup = {
        metrics: metricsOf(fitness),
        samples: input.brief ? 1 : fitness.samples.baseline,
        maxPairs: fitness.samples.confirm,
      };
      const samplesKey = run.key('measurements', input.brief ? 'baseline-brief.json' : 'baseline.json');
      return onQuietMachine(context, { before: run.start, after: run.start }, async (sampling) => {
        const { result, samples, seconds } = await carryOut(sampling, samplesKey, setup, survey);
        await knowledgeOf(run, run.start).saveSamples(samples, 'before');
        const warnings = (await factsByPage(run, run.start)).flatMap(([, facts]) => facts.warnings);
        const notices = warnings.map((message): Notice => ({ code: 'notice', message }));
        return { metrics: result, seconds, samplesKey, reports: await reportsOf(run, run.start), notices };
      });
    },

    async compare(input: { run: string; candidate: number; before: string; after: string }): Promise<Comparison> {
      return compareCommits(await open(input.run), input.candidate, { before: input.before, after: input.after });
    },

    async measureTotal(input: { run: string; best: string }): Promise<Total> {
      const context = await open(input.run);
      const { run } = context;
      const setup = { metrics: metricsOf(run.config.fitness), pairs: run.config.fitness.samples.total };
      const samplesKey = run.key('measurements', `total-${shortCommit(input.best)}.json`);
      return onQuietMachine(context, { before: run.start, after: input.best }, async (sampling) => {
        const { result, samples, seconds } = await carryOut(sampling, samplesKey, setup, contrast);
        return {
          metrics: result,
          samples: samples.length,
          seconds,
          samplesKey,
          reports: await reportsOf(run, input.best),
        };
      });
    },
  };

  async function close() {
    await Promise.all(Object.values(signals).map((signal) => signal.close()));
  }

  return { activities, close };
}
