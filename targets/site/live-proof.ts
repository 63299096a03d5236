import { addAbortListener } from 'node:events';
import { PawlError } from '../../domain/reasons.ts';
import { printable, tail } from '../../domain/text.ts';
import { launchBrowser, whileAlive } from '../../platform/browser/launch.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import type { Run } from '../../platform/runs/run.ts';
import { trustFlag } from './host/certificate.ts';
import { hostSite } from './host/index.ts';
import { readScript } from './journey.ts';
import { openTab, runOnSite } from './tab.ts';

/** Follows the journey of `fusion.live` on a build. */
export async function followJourney(run: Run, checkout: Checkout, path: string, signal: AbortSignal) {
  const script = await readScript(run, path, 'fusion.live');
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
