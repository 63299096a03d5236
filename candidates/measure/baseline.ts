import { metricsOf } from '../../config/fitness.ts';
import type { Notice } from '../../domain/events.ts';
import type { Baseline } from '../../domain/measurement/results.ts';
import { survey } from '../../domain/measurement/surveys.ts';
import { checkScript } from '../../targets/site/journey.ts';
import { factsByPage, knowledgeOf, reportsOf, timingsOf } from './knowledge.ts';
import { type Context, carryOut, onQuietMachine, retriesOf } from './sampling.ts';

/** With `brief`, one sample of each source: enough to know that the start can be measured, and what it fails. */
export async function measureBaseline(context: Context, brief = false): Promise<Baseline & { notices: Notice[] }> {
  const { run } = context;
  const { fitness, behaviour } = run.config;
  // The gate would meet a faulty journey only after an agent has been paid for a winner.
  if (fitness.lighthouse && behaviour.enabled)
    for (const path of behaviour.journeys) await checkScript(run, path, 'behaviour.journeys');
  const setup = {
    metrics: metricsOf(fitness),
    samples: brief ? 1 : fitness.samples.baseline,
    maxPairs: fitness.samples.confirm,
  };
  const samplesKey = run.key('measurements', brief ? 'baseline-brief.json' : 'baseline.json');
  return onQuietMachine(context, { before: run.start, after: run.start }, async (sampling) => {
    const { result, samples, seconds, throttling, failures } = await carryOut(sampling, samplesKey, setup, survey);
    await timingsOf(run, run.start, throttling).saveSamples(samples, 'before');
    const warnings = (await factsByPage(run, run.start)).flatMap(([, facts]) => facts.warnings);
    const applied = Object.keys(throttling).filter((page) => throttling[page] === 'applied');
    const methods = (fitness.lighthouse?.throttling ? [] : applied).map(
      (page) => `Script paints ${page}, so its throttling is applied and not simulated. Its samples take longer.`,
    );
    const notices = [...new Set([...methods, ...warnings])].map((message): Notice => ({ code: 'notice', message }));
    return {
      metrics: result,
      seconds,
      samplesKey,
      throttling,
      reports: await reportsOf(run, run.start),
      notices: [...notices, ...retriesOf(failures)],
    };
  });
}

/** A run whose baseline is from another way of serving does not know which hosts the start's pages use. */
export async function ensureStartIsKnown(context: Context) {
  const { run } = context;
  const measured = await factsByPage(run, run.start);
  const habits = await Promise.all(measured.map(([page]) => knowledgeOf(run, run.start).habits(page)));
  if (habits.some(({ activeMs }) => !activeMs)) await measureBaseline(context, true);
}
