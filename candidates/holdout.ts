import { declaredMetrics } from '../config/fitness.ts';
import { PawlError, type Reason } from '../domain/reasons.ts';
import type { Commits } from '../platform/plugins/target.ts';
import type { Run } from '../platform/runs/run.ts';
import { measureBaseline } from './measure/baseline.ts';
import { compareCommits } from './measure/compare.ts';
import type { Context } from './measure/sampling.ts';

/** The run as it would be with the holdout for its only benchmark. Its samples have a folder of their own. */
function onHoldout(run: Run): Run {
  const { config } = run;
  const { command } = config.fitness;
  if (!command?.holdout) throw new PawlError('bad-config', 'The config has no `fitness.command.holdout`.');
  // A harness's cases are not those that the config names.
  const metrics = declaredMetrics(command) ? command.metrics : {};
  const fitness = {
    ...config.fitness,
    lighthouse: undefined,
    command: { ...command, run: command.holdout.run, metrics },
  };
  return {
    ...run,
    config: { ...config, fitness, budget: { ...config.budget, target: {} } },
    key: (...parts) => run.key('holdout', ...parts),
  };
}

/** Why a gain does not repeat on the holdout, if it does not. Builders read the reason, so it quotes nothing of that. */
export async function measureHoldout(step: Context, candidate: number, commits: Commits): Promise<Reason | undefined> {
  const run = onHoldout(step.run);
  const context = { ...step, run, targets: step.targets.filter((target) => target.sources(run.config).length > 0) };
  // A holdout that cannot measure the start is the user's to mend, and ends the run.
  await measureBaseline(context, true);
  const { keep, reason, samplesKey } = await compareCommits(context, candidate, commits);
  if (keep) return undefined;
  const what = { regression: 'It is worse', unmeasurable: 'It gives no number' }[reason.code as string];
  const samples = samplesKey ? ` The samples: ${run.store.locate(samplesKey)}` : '';
  const message = `${what ?? 'The gain does not repeat'} on the holdout, a benchmark that builders do not see.${samples}`;
  return { code: reason.code, message };
}
