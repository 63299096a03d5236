import { PawlError } from '../../domain/reasons.ts';
import { printable, tail } from '../../domain/text.ts';
import type { Checkout, Step } from '../confinement/types.ts';
import type { Run } from '../run.ts';

/** Runs one of the project's commands in a checkout. Throws `check-failed`. */
export async function runStep(
  { config, confinement, machine }: Pick<Run, 'config' | 'confinement' | 'machine'>,
  kind: Step['kind'],
  command: string,
  checkout: Checkout,
  signal?: AbortSignal,
) {
  using _busy = await machine.busy(signal);
  const result = await confinement.run({ kind, command, checkout, timeoutMs: config.stepTimeout, signal });
  if (result.exitCode === 0) return;
  const ending = result.timedOut ? 'ran longer than stepTimeout allows' : `failed with exit status ${result.exitCode}`;
  const output = [result.stdout, result.stderr].map((text) => tail(printable(text).trim(), 2000)).filter(Boolean);
  const message = [`The ${kind} \`${command}\` ${ending}.`, ...output].join('\n');
  throw new PawlError('check-failed', message.replaceAll(`${checkout.dir}/`, ''));
}
