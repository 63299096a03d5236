import { cancellationSignal } from '@temporalio/activity';
import { metricsOf } from '../../config/fitness.ts';
import type { Notice } from '../../domain/events.ts';
import type { Baseline, Comparison, Total } from '../../domain/measurement/results.ts';
import { contrast, survey } from '../../domain/measurement/surveys.ts';
import { PawlError } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import type { Run, Services } from '../run.ts';
import { compareBuilds } from './compare.ts';
import { factsByPage, knowledgeOf, reportsOf } from './knowledge.ts';
import { carryOut, type Sampling } from './sampling.ts';
import { createSignals } from './signals.ts';

export function createFitnessActivities(services: Services, signals = createSignals()) {
  /** Builds both commits, then does the work with the machine to itself. */
  async function onQuietMachine<Result>(
    run: Run,
    before: string,
    after: string,
    work: (sampling: Sampling) => Promise<Result>,
  ) {
    if (!metricsOf(run.config.fitness).length) {
      throw new PawlError(
        'bad-config',
        'There is nothing to measure. Add `fitness.lighthouse` or `fitness.command` to the config.',
      );
    }
    const signal = cancellationSignal();
    await using first = await run.build(before, signal);
    await using second = after === before ? undefined : await run.build(after, signal);
    using _quiet = await run.machine.quiet(signal);
    return await work({ run, signals, signal, builds: { before: first, after: second ?? first } });
  }

  const activities = {
    /** With `brief`, one sample of each source: enough to know that the start can be measured, and what it fails. */
    async measureBaseline(input: { run: string; brief?: boolean }): Promise<Baseline & { notices: Notice[] }> {
      const run = await services.openRun(input.run);
      const { fitness } = run.config;
      const setup = {
        metrics: metricsOf(fitness),
        samples: input.brief ? 1 : fitness.samples.baseline,
        maxPairs: fitness.samples.confirm,
      };
      const samplesKey = run.key('measurements', input.brief ? 'baseline-brief.json' : 'baseline.json');
      return onQuietMachine(run, run.start, run.start, async (sampling) => {
        const { result, samples, seconds } = await carryOut(sampling, samplesKey, setup, survey);
        await knowledgeOf(run, run.start).saveSamples(samples, 'before');
        const warnings = (await factsByPage(run, run.start)).flatMap(([, facts]) => facts.warnings);
        const notices = warnings.map((message): Notice => ({ code: 'notice', message }));
        return { metrics: result, seconds, samplesKey, reports: await reportsOf(run, run.start), notices };
      });
    },

    async compare(input: { run: string; candidate: number; before: string; after: string }): Promise<Comparison> {
      const run = await services.openRun(input.run);
      return onQuietMachine(run, input.before, input.after, (sampling) => compareBuilds(sampling, input.candidate));
    },

    async measureTotal(input: { run: string; best: string }): Promise<Total> {
      const run = await services.openRun(input.run);
      const setup = { metrics: metricsOf(run.config.fitness), pairs: run.config.fitness.samples.total };
      const samplesKey = run.key('measurements', `total-${shortCommit(input.best)}.json`);
      return onQuietMachine(run, run.start, input.best, async (sampling) => {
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
