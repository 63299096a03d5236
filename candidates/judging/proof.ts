import picomatch from 'picomatch';
import { PawlError } from '../../domain/reasons.ts';
import { reportFailure, runLogged } from '../../platform/checkouts/step.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import { testMatcher } from '../../platform/protected.ts';
import type { Run, RunCommits, RunConfig, RunFiles, RunSandbox } from '../../platform/runs/run.ts';
import { withOriginalTests } from '../checks/original-tests.ts';
import { packageScriptsIn, scriptsRunBy } from '../scope/scripts.ts';

export type Proof = 'test' | 'live';

interface Outcome {
  failure: string | undefined;
  lackedHosts?: boolean;
}

interface Proving {
  run: Run;
  signal: AbortSignal;
  followJourney(run: Run, checkout: Checkout, path: string, signal: AbortSignal): Promise<Outcome>;
}

async function commandFailure(
  run: RunConfig & RunFiles & RunSandbox,
  checkout: Checkout,
  command: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const limit = { key: 'fusion.timeout', ms: run.config.fusion.timeout };
  const { failure, lines } = await runLogged(run, { kind: 'check', command, checkout, limit, signal });
  return failure && reportFailure(run, `\`${command}\` ${failure}.`, lines());
}

async function runOnce(
  { run, signal, followJourney }: Proving,
  commit: string,
  what: string | { journey: string },
): Promise<Outcome> {
  try {
    await using checkout = await run.build(commit, signal);
    using _busy = await run.machine.busy(signal);
    if (typeof what === 'string') return { failure: await commandFailure(run, checkout, what, signal) };
    return await followJourney(run, checkout, what.journey, signal);
  } catch (error) {
    // A project that does not build or start fails its proof.
    const isProjects = error instanceof PawlError && ['check-failed', 'unmeasurable'].includes(error.code);
    if (isProjects) return { failure: error.message };
    throw error;
  }
}

/** Runs the test or the live proof on a build of a commit, and says how it failed, if it did. */
async function proofFailure(proving: Proving, commit: string, proof: Proof): Promise<string | undefined> {
  const { run } = proving;
  const what = run.config.fusion[proof];
  if (!what) throw new PawlError('bad-config', `fusion.${proof} is not set.`);
  const { failure, lackedHosts } = await runOnce(proving, commit, what);
  if (!failure || !lackedHosts) return failure;
  // A draft may reach the hosts that the start does, and only a visit shows which those are.
  await runOnce(proving, run.start, what);
  return (await runOnce(proving, commit, what)).failure;
}

/** The files of a proof that a commit changes. The scope guard keeps most away, unless the config lets them through. */
export async function changedProofFiles(run: RunConfig & RunCommits, commit: string, proof: Proof): Promise<string[]> {
  const { config } = run;
  const changed = await run.changedPaths(run.start, commit);
  if (proof === 'test') return changed.filter(testMatcher(config));
  if (typeof config.fusion.live !== 'string') return [];
  const manifest = await run.readFile(run.start, 'package.json');
  const scripts = scriptsRunBy([config.fusion.live], packageScriptsIn(manifest?.toString()));
  // A live command may well run the program under repair. That is meant where the scope names its file or folder.
  const isProduct = picomatch(
    config.scope.allow.filter((glob) => /^(\.\/)?\w/.test(glob)).flatMap((glob) => [glob, `${glob}/**`]),
  );
  return changed.filter((path) => scripts.includes(path) && !isProduct(path));
}

/** How a proof fails on a commit, if it does, and which of the proof's files that commit has `changed`. */
export async function runProof(proving: Proving, commit: string, proof: Proof) {
  const { run } = proving;
  const changed = await changedProofFiles(run, commit, proof);
  const failure = await proofFailure(proving, commit, proof);
  // Tests may be added, as long as the proof does not rest on them.
  const restored = !failure && changed.length > 0 && (await withOriginalTests(run, commit, []));
  const holdsWithout = restored && !(await proofFailure(proving, restored, proof));
  return { failure, changed: holdsWithout ? await changedProofFiles(run, restored, proof) : changed };
}
