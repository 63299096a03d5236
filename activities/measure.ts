import { cancellationSignal } from '@temporalio/activity';
import { ensureStartIsKnown, measureBaseline } from '../candidates/measure/baseline.ts';
import { compareCommits } from '../candidates/measure/compare.ts';
import { reportsOf } from '../candidates/measure/knowledge.ts';
import { type Context, carryOut, onQuietMachine, retriesOf } from '../candidates/measure/sampling.ts';
import { metricsOf } from '../config/fitness.ts';
import type { Notice } from '../domain/events.ts';
import type { Total } from '../domain/measurement/results.ts';
import { contrast } from '../domain/measurement/surveys.ts';
import { PawlError } from '../domain/reasons.ts';
import { shortCommit } from '../domain/text.ts';
import type { Services } from '../platform/runs/run.ts';
import { createSignals } from '../targets/index.ts';

export function createFitnessActivities(services: Services) {
  const signals = createSignals();

  async function open(id: string): Promise<Context> {
    const run = await services.openRun(id);
    if (metricsOf(run.config.fitness).length > 0) return { run, signals, signal: cancellationSignal() };
    throw new PawlError('bad-config', 'There is nothing to measure: add `fitness.lighthouse` or `fitness.command`.');
  }

  const activities = {
    async measureBaseline(input: { run: string; brief?: boolean }) {
      return measureBaseline(await open(input.run), input.brief);
    },

    async compare(input: { run: string; candidate: number; before: string; after: string }) {
      return compareCommits(await open(input.run), input.candidate, { before: input.before, after: input.after });
    },

    async measureTotal(input: { run: string; best: string }): Promise<Total & { notices?: Notice[] }> {
      const context = await open(input.run);
      const { run } = context;
      const setup = { metrics: metricsOf(run.config.fitness), pairs: run.config.fitness.samples.total };
      const samplesKey = run.key('measurements', `total-${shortCommit(input.best)}.json`);
      await ensureStartIsKnown(context);
      return onQuietMachine(context, { before: run.start, after: input.best }, async (sampling) => {
        const { result, samples, seconds, throttling, failures } = await carryOut(
          sampling,
          samplesKey,
          setup,
          contrast,
        );
        return {
          metrics: result,
          samples: samples.length,
          seconds,
          samplesKey,
          throttling,
          notices: retriesOf(failures),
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
