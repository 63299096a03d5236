import type { Round } from '../../domain/checks/flakes.ts';
import { NAMING_OPTIONS, type TestResults } from '../../domain/checks/runners.ts';
import { PawlError } from '../../domain/reasons.ts';
import { clip } from '../../domain/text.ts';
import { type Logged, reportFailure, runLogged } from '../../platform/checkouts/step.ts';
import { variablesNamed } from '../../platform/confinement/environment.ts';
import type { Run, RunConfig } from '../../platform/runs/run.ts';

/** Says how a check failed, as the rest of a sentence about it, if it did. `index` is its place in the config. */
export type FindFailure = (logged: Logged, results: TestResults, index: number) => string | undefined;

export const byExitStatus: FindFailure = ({ failure }) => failure && `${failure}.`;

/** The user's own options come last, and so win. */
function namingVariables({ config }: RunConfig): Record<string, string> {
  const own = variablesNamed(config.confinement.env);
  return Object.fromEntries(
    Object.entries(NAMING_OPTIONS).map(([name, option]) => [name, `${option} ${own[name] ?? ''}`.trim()]),
  );
}

const naming = (tests: string[]) => (tests.length > 0 ? ` Failed: ${clip(tests.join('; '), 300)}` : '');

/** Setup, the build and the checks, once, in a clean checkout. */
export async function runRound(
  run: Run,
  commit: string,
  findFailure: FindFailure,
  signal: AbortSignal,
): Promise<Round> {
  const results: TestResults[] = [];
  try {
    await using checkout = await run.build(commit, signal);
    for (const [index, command] of run.config.checks.entries()) {
      using _busy = await run.machine.busy(signal);
      const logged = await runLogged(run, { kind: 'check', command, checkout, env: namingVariables(run), signal });
      const tests = logged.tests();
      results.push(tests);
      const failure = findFailure(logged, tests, index);
      if (!failure) continue;
      const failed = logged.failure ? tests.failed : [];
      const message = await reportFailure(run, `The check \`${command}\` ${failure}${naming(failed)}`, logged.lines());
      return { results, failure: { message, check: command, tests: failed, onlyLostTests: !logged.failure } };
    }
    return { results };
  } catch (error) {
    if (!(error instanceof PawlError && error.code === 'check-failed')) throw error;
    return { results, failure: { message: error.message, tests: [] } };
  }
}
