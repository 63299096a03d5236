import { type CommandConfig, declaredMetrics } from '../../config/fitness.ts';
import { type Found, GEOMEAN } from '../../domain/measurement/command.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import { shortDigest } from '../../platform/digest.ts';
import type { Side } from '../../platform/plugins/target.ts';
import type { Run } from '../../platform/runs/run.ts';
import { getJson, once } from '../../platform/store/store.ts';
import { keepAsBuilt, restoreBenchmarks } from './sampling/as-built.ts';
import { execute } from './sampling/execute.ts';
import { declaredSuite, discoverSuite, readValues, type Suite } from './suite.ts';

function configOf({ config }: Run): CommandConfig {
  if (!config.fitness.command) throw new PawlError('bad-config', 'The config has no `fitness.command`.');
  return config.fitness.command;
}

const suiteKey = (run: Run, config: CommandConfig) => run.key('measurements', `suite-${shortDigest(config.run)}.json`);

/** What the benchmark measures. The first call of a run may run it once, so make it outside any lock. */
export async function discoverMetrics(run: Run, signal: AbortSignal, config = configOf(run)): Promise<Found[]> {
  const suite =
    declaredSuite(config) ??
    (await once(run.store, suiteKey(run, config), async () => {
      await using build = await run.build(run.start, signal);
      using _quiet = await run.machine.quiet(signal);
      return discoverSuite(config, await execute(run, config, build, signal), run.confinement.mask);
    }));
  return suite.metrics;
}

/** Runs a benchmark in the built checkout, once a sample. `discoverMetrics` comes first. */
export async function openBenchmark(
  run: Run,
  build: Checkout,
  signal: AbortSignal,
  config = configOf(run),
): Promise<Side> {
  const suite = declaredSuite(config) ?? (await getJson<Suite>(run.store, suiteKey(run, config)));
  if (!suite) throw new Error(`The metrics of \`${config.run}\` have not been discovered.`);
  await restoreBenchmarks(run, build);
  const files = await keepAsBuilt(run, build);
  return {
    async sample() {
      const output = await files.undoing(() => execute(run, config, build, signal));
      return { ...readValues(suite, output, run.confinement.mask), ...output.observed };
    },
    [Symbol.asyncDispose]: files[Symbol.asyncDispose],
  };
}

/** What a builder is asked to improve, a line each. */
export function describeGoals(config: CommandConfig): string[] {
  const declared = declaredMetrics(config);
  if (config.format === 'none') return [`Make \`${config.run}\` take less time`];
  if (!declared)
    return [`Improve the results of \`${config.run}\`: their ${GEOMEAN} must improve, and none may get worse`];
  return declared.map(
    ({ name, goal }) => `${goal === 'min' ? 'Lower' : 'Raise'} ${name}, which \`${config.run}\` prints`,
  );
}
