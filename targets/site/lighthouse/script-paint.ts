import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'puppeteer-core';
import { becomeDevice } from '../behaviour/devices.ts';
import { openTab } from '../tab.ts';
import type { SampleRequest } from './protocol.ts';

/** Scripts may resize what is there without them, as a slider does. */
const SAME_PAINT = 0.8;
const LONGEST_LOAD_MS = 20_000;
/** How long after its load a page gets to paint without its scripts. */
const LONGEST_WAIT_MS = 1000;

/** Runs in the page. */
const reaches = (area: number, waitMs: number) =>
  new Promise<boolean>((resolve) => {
    new PerformanceObserver((list) => {
      if ((list.getEntries() as LargestContentfulPaint[]).some(({ size }) => size >= area)) resolve(true);
    }).observe({ type: 'largest-contentful-paint', buffered: true });
    setTimeout(resolve, waitMs, false);
  });

/** Loads a page without its script files, and says whether its largest paint, of this area, then fails to come. */
export async function isPaintedByScript(browser: Browser, { site, page, device }: SampleRequest, area: number) {
  await using tab = await openTab(browser, site);
  const session = await tab.page.createCDPSession();
  session.on('Fetch.requestPaused', ({ requestId }) => {
    session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }).catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ resourceType: 'Script' }] });
  await becomeDevice(session, { name: 'lighthouse', form: device, obeysViewport: true });
  tab.page.on('dialog', (dialog) => dialog.dismiss().catch(() => {}));
  const paints = tab.page
    .goto(site.origin + page, { timeout: 0 })
    .then(() => tab.page.evaluate(reaches, SAME_PAINT * area, LONGEST_WAIT_MS))
    .catch(() => false);
  return !(await Promise.race([paints, sleep(LONGEST_LOAD_MS, false, { ref: false })]));
}
