import { metricsOf, unknownTargets } from '../../config/fitness.ts';
import type { Found } from '../../domain/measurement/command.ts';
import type { Metric } from '../../domain/measurement/metrics.ts';
import { PawlError } from '../../domain/reasons.ts';
import { clip } from '../../domain/text.ts';
import { type Context, type Failure, isUnmeasurable, TRIES } from './sampling.ts';

async function discover({ run, targets, signal }: Context, failures: Failure[]): Promise<Found[]> {
  for (;;) {
    try {
      return (await Promise.all(targets.map((target) => target.discover?.(run, signal) ?? []))).flat();
    } catch (error) {
      if (!isUnmeasurable(error) || failures.length === TRIES - 1) throw error;
      failures.push({ side: 'before', source: 'command', message: error.message });
    }
  }
}

/** Every number that a run judges by, and the runs of the benchmark that failed on the way. Call it outside any lock. */
export async function metricsOfRun(context: Context): Promise<{ metrics: Metric[]; failures: Failure[] }> {
  const { fitness, budget } = context.run.config;
  const failures: Failure[] = [];
  const found = await discover(context, failures);
  const metrics = metricsOf(fitness, found);
  const names = found.map(({ name }) => name);
  const [unknown] = [
    ...Object.keys(fitness.command?.metrics ?? {}).filter((name) => found.length > 0 && !names.includes(name)),
    ...unknownTargets(budget.target, metrics),
  ];
  if (unknown !== undefined)
    throw new PawlError(
      'bad-config',
      `The config names "${unknown}", but the benchmark has: ${clip(names.join(', '), 2000)}`,
    );
  if (!metrics.some(({ role }) => role === 'goal'))
    throw new PawlError('bad-config', 'No metric has the role `goal`, so nothing could ever be kept.');
  return { metrics, failures };
}
