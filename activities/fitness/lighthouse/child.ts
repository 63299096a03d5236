/** The process that holds the warm browser and runs Lighthouse, one sample at a time. */
import lighthouse from 'lighthouse';
import type { Browser } from 'puppeteer-core';
import { PawlError } from '../../../domain/reasons.ts';
import { launchBrowser } from '../../browser/launch.ts';
import { openTab } from '../../browser/site.ts';
import { lighthouseFailure, namedFailure } from './failures.ts';
import { lighthouseConfig, skipCpuBenchmark } from './presets.ts';
import type { Reply, SampleRequest } from './protocol.ts';
import { toReading } from './reading.ts';
import { createWatchdog } from './watchdog.ts';

const WARM_UP_MS = 3000;

const reply = (message: Reply) => process.send?.(message);

function failure(error: unknown, spent: boolean): Reply {
  if (error instanceof PawlError) return { kind: 'failure', reason: error.reason, spent };
  throw error;
}

/** A browser's first load, like a server's, is slower than the rest, and would count against whichever side got it. */
async function warmUp(browser: Browser, { site, page }: SampleRequest) {
  await using tab = await openTab(browser, site);
  // Whatever is wrong with the page, the sample that follows will name it.
  await tab.page.goto(site.origin + page, { timeout: WARM_UP_MS }).catch(() => {});
}

/**
 * Chrome remembers a missing favicon across contexts and does not ask again, so only a site's first sample would log
 * that error and lose points for it. A hard reload in the browser's own tab makes it forget.
 */
async function forgetFavicons(browser: Browser) {
  const [own] = await browser.defaultBrowserContext().pages();
  await own?.reload({ ignoreCache: true });
}

/** A failure leaves the tab open: closing it under a running Lighthouse could crash this process before it replies. */
async function runLighthouse(browser: Browser, { site, page, device, depth }: SampleRequest) {
  const config = await lighthouseConfig(device, depth);
  const tab = await openTab(browser, site);
  await forgetFavicons(browser);
  const { artifact, alarm } = createWatchdog(tab.page);
  const artifacts = [artifact, ...(config.artifacts ?? [])];
  const result = await Promise.race([
    alarm.then((code) => Promise.reject(namedFailure(page, code))),
    lighthouse(site.origin + page, { logLevel: 'silent' }, { ...config, artifacts }, tab.page).catch((error) => {
      throw error.name === 'LighthouseError' ? lighthouseFailure(page, error.message) : error;
    }),
  ]);
  if (!result) throw new Error('Lighthouse returned no result.');
  await tab[Symbol.asyncDispose]();
  return result;
}

async function sample(browser: Browser, request: SampleRequest, cold: boolean): Promise<Reply> {
  let finished = false;
  try {
    if (cold) await warmUp(browser, request);
    const result = await runLighthouse(browser, request);
    finished = true;
    return { kind: 'reading', reading: await toReading(result, request) };
  } catch (error) {
    return failure(error, !finished);
  }
}

async function main() {
  // Puppeteer's defaults that a page could notice, and that the `lighthouse` command does not have.
  const ignoreDefaultArgs = ['--disable-popup-blocking', '--hide-scrollbars'];
  const browser = await launchBrowser([], { defaultViewport: null, ignoreDefaultArgs });
  browser.once('disconnected', () => {
    console.error('The browser died.');
    process.exit(1);
  });
  let samples = 0;
  process.on('message', async (request: SampleRequest) => {
    reply(await sample(browser, request, samples++ === 0 || request.coldServer));
  });
  reply({ kind: 'ready' });
}

process.once('disconnect', () => process.exit());
if (!process.connected) process.exit();
skipCpuBenchmark();
await main().catch((error) => reply(failure(error, true)));
