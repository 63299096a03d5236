import { createHash } from 'node:crypto';
import { excerptOf } from '../../domain/checks/excerpt.ts';
import { NO_TESTS, readTestResults, type TestResults } from '../../domain/checks/runners.ts';
import { PawlError } from '../../domain/reasons.ts';
import { printable } from '../../domain/text.ts';
import type { Checkout, Step } from '../confinement/types.ts';
import { withoutEscapes } from '../escapes.ts';
import type { Run } from '../runs/run.ts';
import { createLog } from './log.ts';

type Tools = Pick<Run, 'id' | 'config' | 'confinement' | 'machine' | 'store'>;

type Command = Pick<Step, 'kind' | 'env' | 'hosts' | 'signal'> & {
  command: string;
  checkout: Checkout;
  /** The key of the config that limits its time, and that limit. By default `stepTimeout`. */
  limit?: { key: string; ms: number };
};

export interface Logged {
  /** What it printed on both streams, in order, with secrets masked. Masking takes time, so it is done on demand. */
  lines(): string[];
  /** What the test runners in it say. */
  tests(): TestResults;
  /** Each `host:port` to which it was let through. */
  reached: string[];
  /** How it failed, if it did, as the rest of a sentence about it. */
  failure?: string;
}

/** Gathers what a command prints on both streams. `options` are for its step. */
function gather({ confinement }: Pick<Run, 'confinement'>, { command, checkout }: Command) {
  const log = createLog();
  const onLine = (line: string) => log.add(printable(withoutEscapes(line)));
  const printed = () => log.lines().join('\n').replaceAll(`${checkout.dir}/`, '');
  return {
    options: { command: `exec 2>&1; ${command}`, parsed: true, onLine },
    // As a whole, since a colour code or a line end may have stood inside a secret.
    lines: () => confinement.mask(printed()).split('\n'),
    tests: () => (log.hasAllTests() ? readTestResults(printed().split('\n'), confinement.mask) : NO_TESTS),
  };
}

/** Runs one of the project's commands in a checkout, and gathers what it prints. The caller holds the machine. */
export async function runLogged(
  run: Pick<Run, 'config' | 'confinement'>,
  { limit, ...step }: Command,
): Promise<Logged> {
  const { key, ms } = limit ?? { key: 'stepTimeout', ms: run.config.stepTimeout };
  const { options, ...output } = gather(run, step);
  const result = await run.confinement.run({ ...step, ...options, timeoutMs: ms });
  // Only the shell and the sandbox still write there.
  if (result.stderr.trim()) result.stderr.trim().split('\n').forEach(options.onLine);
  const ending = result.timedOut ? `ran longer than ${key} allows` : `failed with exit status ${result.exitCode}`;
  return { ...output, reached: result.reached, failure: result.exitCode === 0 ? undefined : ending };
}

/** Starts the project's server. `blame` throws a failure on, with what the server has printed so far. */
export async function serveLogged(
  run: Pick<Run, 'id' | 'store' | 'confinement'>,
  step: Command & { timeoutMs: number },
) {
  const { options, lines } = gather(run, step);
  async function blame(error: unknown): Promise<never> {
    if (error instanceof PawlError) error.message = await reportFailure(run, error.message, lines());
    throw error;
  }
  return { ...(await run.confinement.serve({ ...step, ...options }).catch(blame)), blame };
}

/** Stores a failed command's output. Resolves to the headline, an excerpt and the place of the rest. */
export async function reportFailure(
  { id, store }: Pick<Run, 'id' | 'store'>,
  headline: string,
  lines: string[],
): Promise<string> {
  const excerpt = excerptOf(lines);
  if (!excerpt) return headline;
  const log = `${headline}\n\n${lines.join('\n')}\n`;
  const key = `runs/${id}/logs/${createHash('sha256').update(log).digest('hex').slice(0, 12)}.log`;
  await store.put(key, log);
  return `${headline}\n${excerpt}\nThe whole log: ${store.locate(key)}`;
}

/** Runs `setup` or the build. Resolves to the hosts that it reached. Throws `check-failed`. */
export async function runStep(
  tools: Tools,
  kind: Step['kind'],
  command: string,
  checkout: Checkout,
  signal?: AbortSignal,
  hosts?: string[],
) {
  using _busy = await tools.machine.busy(signal);
  const { failure, lines, reached } = await runLogged(tools, { kind, command, checkout, hosts, signal });
  if (failure)
    throw new PawlError('check-failed', await reportFailure(tools, `The ${kind} \`${command}\` ${failure}.`, lines()));
  return reached;
}
