import { type CommandConfig, declaredMetrics } from '../../../config/fitness.ts';
import type { Values } from '../../../domain/measurement/samples.ts';
import { PawlError } from '../../../domain/reasons.ts';
import { printable } from '../../../domain/text.ts';
import { reportFailure } from '../../../platform/checkouts/step.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { withoutEscapes } from '../../../platform/escapes.ts';
import type { RunConfig, RunFiles, RunSandbox } from '../../../platform/runs/run.ts';
import { createMeter } from './meter.ts';
import { placeProbes } from './probes.ts';

const MOST_OUTPUT = 16e6;
const LONGEST_LINE = 1e6;
const CASE_TIME_MS = 150;

export type Mask = (text: string) => string;

export interface Output {
  /** Its standard output, without colours, and not masked. */
  lines: string[];
  /** Benchmark.js's results, as the probe got them. */
  probed: string[];
  /** What pawl itself saw of the run. */
  observed: Values;
}

export const unmeasurable = (what: string) => new PawlError('unmeasurable', `The fitness command ${what}`);

/** Runs a benchmark once, confined. */
export async function execute(
  run: RunConfig & RunFiles & RunSandbox,
  config: CommandConfig,
  checkout: Checkout,
  signal: AbortSignal,
): Promise<Output> {
  const flood = new AbortController();
  const lines: string[] = [];
  let size = 0;
  function onLine(line: string) {
    size += line.length + 1;
    if (size > MOST_OUTPUT || line.length > LONGEST_LINE)
      flood.abort(unmeasurable('printed too much: more than 16 MB, or 1 MB on a line. Send its logs to stderr.'));
    else lines.push(withoutEscapes(line).trimEnd());
  }

  // A script that prints its own metrics decides for itself how long it measures.
  await using probes = await placeProbes(run, config.caseTime ?? (declaredMetrics(config) ? undefined : CASE_TIME_MS));
  const meter = createMeter();
  const { exitCode, timedOut, stdout, stderr } = await run.confinement.run({
    ...probes.access,
    kind: 'benchmark',
    command: config.run,
    checkout,
    timeoutMs: config.timeout,
    signal: AbortSignal.any([signal, flood.signal]),
    parsed: true,
    onLine,
    onStart: meter.follow,
  });
  flood.signal.throwIfAborted();
  if (exitCode === 0 && !timedOut) {
    const { results, signs } = await probes.read();
    return { lines, probed: results, observed: { ...(await meter.read()), ...signs } };
  }
  const limit = `ran longer than ${config.timeout / 1000} s, the limit in \`fitness.command.timeout\``;
  const exit = exitCode === null ? 'was killed' : `exited with ${exitCode}`;
  const { message } = unmeasurable(`${timedOut ? limit : exit}.`);
  const log = printable(`${stderr.trim()}\n${run.confinement.mask(stdout)}`).trim();
  throw new PawlError('unmeasurable', await reportFailure(run, message, log.split('\n')));
}
