/** The process that holds the warm browser and runs Lighthouse, one sample at a time. Its argument is pawl's certificate. */
import { flushCompileCache } from 'node:module';
import lighthouse from 'lighthouse';
import type { Browser } from 'puppeteer-core';
import { LastingFailure, PawlError } from '../../../domain/reasons.ts';
import { launchBrowser } from '../../../platform/browser/launch.ts';
import { trustFlag } from '../host/certificate.ts';
import { openTab } from '../tab.ts';
import { lighthouseFailure, namedFailure } from './failures.ts';
import { sampleInput } from './input.ts';
import { lighthouseConfig, skipCpuBenchmark } from './presets.ts';
import type { Reply, SampleRequest } from './protocol.ts';
import { toReading } from './reading.ts';
import { isPaintedByScript } from './script-paint.ts';
import { largestPaintOf, loadsScripts, simulateFromThreadTime } from './trace.ts';
import { HELPERS, whileIntact } from './vitals.ts';
import { createWatchdog } from './watchdog.ts';

const WARM_UP_MS = 3000;

const reply = (message: Reply) => process.send?.(message);

/** The worker reads this as a plain error, and starts another process for its next try. */
function die(cause: unknown) {
  console.error(String(cause));
  process.exit(1);
}

function failure(error: unknown, spent: boolean): Reply {
  if (error instanceof PawlError)
    return { kind: 'failure', reason: error.reason, spent, isLasting: error instanceof LastingFailure };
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
async function runLighthouse(browser: Browser, request: SampleRequest) {
  const { site, page } = request;
  const config = await lighthouseConfig(request);
  const tab = await openTab(browser, site);
  await forgetFavicons(browser);
  const { artifact, alarm } = createWatchdog(tab.page, config.settings?.cpuQuietThresholdMs === 0);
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
    // On a machine without a usable GPU, a new browser may replace that process by itself.
    if (cold) await whileIntact(browser, request.page, HELPERS.network, () => warmUp(browser, request));
    const intact = <Result>(work: () => Promise<Result>) =>
      whileIntact(browser, request.page, HELPERS.networkAndGpu, work);
    if (request.depth === 'input')
      return { kind: 'reading', reading: await intact(() => sampleInput(browser, request)) };
    const result = await intact(() => runLighthouse(browser, request));
    finished = true;
    const reading = await toReading(result, request);
    const { traceEvents } = result.artifacts.Trace;
    if (request.probesPaint) {
      const area = largestPaintOf(traceEvents) ?? 0;
      reading.paintedByScript =
        loadsScripts(traceEvents) && (await intact(() => isPaintedByScript(browser, request, area)));
    }
    return { kind: 'reading', reading };
  } catch (error) {
    return failure(error, !finished);
  }
}

async function main() {
  // Puppeteer's defaults that a page could notice, and that the `lighthouse` command does not have.
  const ignoreDefaultArgs = ['--disable-popup-blocking', '--hide-scrollbars'];
  const browser = await launchBrowser([trustFlag(process.argv[2] ?? '')], { defaultViewport: null, ignoreDefaultArgs });
  browser.once('disconnected', () => die('The browser died.'));
  let samples = 0;
  process.on('message', (request: SampleRequest) =>
    sample(browser, request, samples++ === 0 || request.coldServer).then(reply, die),
  );
  // Node saves compiled code at an orderly exit, and this process is always killed.
  flushCompileCache();
  reply({ kind: 'ready' });
}

process.once('disconnect', () => process.exit());
if (!process.connected) process.exit();
skipCpuBenchmark();
simulateFromThreadTime();
await main().catch((error) => reply(failure(error, true)));
