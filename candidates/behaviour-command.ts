import { type BehaviourResult, verdictOf } from '../domain/behaviour.ts';
import { PawlError } from '../domain/reasons.ts';
import { clip, count, printable, tail } from '../domain/text.ts';
import type { Checkout } from '../platform/confinement/types.ts';
import type { Comparing } from '../platform/plugins/target.ts';
import type { Run } from '../platform/runs/run.ts';

const MOST_OUTPUT = 32e6;
const KEY = 'behaviour.command';

/** The lines on its stdout, or how it failed. */
async function outputOf(run: Run, command: string, checkout: Checkout, { seed, signal }: Comparing) {
  const lines: string[] = [];
  let size = 0;
  const { exitCode, timedOut, stderr } = await run.confinement.run({
    kind: 'check',
    command,
    checkout,
    env: { PAWL_SEED: String(seed) },
    timeoutMs: run.config.stepTimeout,
    signal,
    parsed: true,
    onLine(line) {
      size += line.length + 20;
      if (size <= MOST_OUTPUT) lines.push(line.replaceAll(checkout.dir, '.'));
    },
  });
  if (size > MOST_OUTPUT) return { lines, failure: `printed more than ${MOST_OUTPUT / 1e6} MB` };
  const ending = timedOut ? 'ran longer than stepTimeout allows' : `failed with exit status ${exitCode}`;
  return { lines, failure: exitCode === 0 ? undefined : `${ending}. ${tail(stderr.trim(), 1000)}`.trim() };
}

function firstDifference(before: string[], after: string[]): string | undefined {
  const at = (before.length > after.length ? before : after).findIndex((_, line) => before[line] !== after[line]);
  const shown = (line?: string) => (line === undefined ? 'not there' : JSON.stringify(clip(line, 300)));
  return at < 0 ? undefined : `line ${at + 1} of its output was ${shown(before[at])}, and is now ${shown(after[at])}`;
}

/** Runs the user's own comparison on both sides, with the same seed. */
export async function compareOutput(run: Run, command: string, comparing: Comparing): Promise<BehaviourResult> {
  const { commits, seed, signal } = comparing;
  await using original = await run.build(commits.original, signal);
  await using candidate = await run.build(commits.candidate, signal);
  using _busy = await run.machine.busy(signal);
  const began = performance.now();
  const shown = (text: string) => printable(run.confinement.mask(text));
  const refuse = (why: string) => new PawlError('bad-config', shown(`On the starting commit, ${KEY} ${why}`));
  const ofOriginal = async () => {
    const { lines, failure } = await outputOf(run, command, original, comparing);
    if (failure) throw refuse(failure);
    return lines;
  };

  const before = await ofOriginal();
  const after = await outputOf(run, command, candidate, comparing);
  const difference = after.failure ? `it ${after.failure}` : firstDifference(before, after.lines);
  const unsteady = difference && !after.failure && firstDifference(before, await ofOriginal());
  if (unsteady)
    throw refuse(`gives two outputs for one PAWL_SEED: ${unsteady}. Leave out times, and seed what is random.`);
  const message = shown(`With PAWL_SEED=${seed}, ${difference}`);
  const findings = difference ? [{ severity: 'broken' as const, kind: 'output', page: KEY, message }] : [];
  return {
    verdict: verdictOf(findings),
    findings,
    screenshots: [],
    compared: `The output of ${KEY} (${count(before.length, 'line')}) ${difference ? 'differs' : 'is the same'}.`,
    seconds: (performance.now() - began) / 1000,
  };
}
