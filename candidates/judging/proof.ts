import { addAbortListener } from 'node:events';
import { cancellationSignal } from '@temporalio/activity';
import picomatch from 'picomatch';
import { PawlError } from '../../domain/reasons.ts';
import { printable, tail } from '../../domain/text.ts';
import { launchBrowser, whileAlive } from '../../platform/browser/launch.ts';
import { reportFailure, runLogged } from '../../platform/checkouts/step.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import { testMatcher } from '../../platform/protected.ts';
import type { Run } from '../../platform/runs/run.ts';
import { trustFlag } from '../../targets/site/host/certificate.ts';
import { readScript } from '../../targets/site/journey.ts';
import { openTab, runOnSite } from '../../targets/site/tab.ts';
import { packageScriptsIn, scriptsRunBy } from '../scope/scripts.ts';

export type Proof = 'test' | 'live';

interface Attempt {
  failure: string | undefined;
  lackedHosts?: boolean;
}

async function commandFailure(run: Run, checkout: Checkout, command: string): Promise<string | undefined> {
  const limit = { key: 'fusion.timeout', ms: run.config.fusion.timeout };
  const { failure, lines } = await runLogged(run, {
    kind: 'check',
    command,
    checkout,
    limit,
    signal: cancellationSignal(),
  });
  return failure && reportFailure(run, `\`${command}\` ${failure}.`, lines());
}

async function followJourney(run: Run, checkout: Checkout, path: string): Promise<Attempt> {
  const script = await readScript(run, path, 'fusion.live');
  const signal = cancellationSignal();
  const { hostSite } = await import('../../targets/site/host/index.ts');
  await using hosted = await hostSite(run, checkout, signal);
  hosted.prepare({ paced: false, writes: true });
  const { site } = hosted;
  await using browser = await launchBrowser([trustFlag(site.cert)]);
  await using tab = await openTab(browser, site);
  using _cancel = addAbortListener(signal, () => void browser.close());
  const following = runOnSite(script, tab.page, site, run.config.fusion.timeout).then(
    () => undefined,
    (error) => {
      if (error instanceof PawlError) throw error;
      return `The journey ${path} failed: ${tail(run.confinement.mask(printable(String(error))), 2000)}`;
    },
  );
  const failure = await whileAlive(browser, following).finally(() => signal.throwIfAborted());
  return { failure, lackedHosts: hosted.refused.size > 0 };
}

async function attempt(run: Run, commit: string, what: string | { journey: string }): Promise<Attempt> {
  try {
    await using checkout = await run.build(commit, cancellationSignal());
    using _busy = await run.machine.busy(cancellationSignal());
    if (typeof what === 'string') return { failure: await commandFailure(run, checkout, what) };
    return await followJourney(run, checkout, what.journey);
  } catch (error) {
    // A project that does not build or start fails its proof.
    const isProjects = error instanceof PawlError && ['check-failed', 'unmeasurable'].includes(error.code);
    if (isProjects) return { failure: error.message };
    throw error;
  }
}

/** Runs the test or the live proof on a build of a commit, and says how it failed, if it did. */
export async function proofFailure(run: Run, commit: string, proof: Proof): Promise<string | undefined> {
  const what = run.config.fusion[proof];
  if (!what) throw new PawlError('bad-config', `fusion.${proof} is not set.`);
  const { failure, lackedHosts } = await attempt(run, commit, what);
  if (!failure || !lackedHosts) return failure;
  // A draft may reach the hosts that the start does, and only a visit shows which those are.
  await attempt(run, run.start, what);
  return (await attempt(run, commit, what)).failure;
}

/** The files of a proof that a commit changes. The scope guard keeps most away, unless the config lets them through. */
export async function changedProofFiles(run: Run, commit: string, proof: Proof): Promise<string[]> {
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
