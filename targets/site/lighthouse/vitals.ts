import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'puppeteer-core';
import { namedFailure } from './failures.ts';
import { LOOK_EVERY_MS } from './watchdog.ts';

/** Chrome replaces these without a word. A page that lost a stylesheet that way would score all the better. */
export const HELPERS = { network: /NetworkService/, networkAndGpu: /NetworkService|^GPU$/ };

/**
 * Does some work, whose outcome counts only if Chrome lost no process meanwhile. A lost renderer may be the page's
 * doing. A lost helper is not, and is a plain error.
 */
export async function whileIntact<Value>(browser: Browser, page: string, watched: RegExp, work: () => Promise<Value>) {
  const session = await browser.target().createCDPSession();
  const done = new AbortController();
  const crashed = Promise.withResolvers<never>();
  session.once('Target.targetCrashed', () => crashed.reject(namedFailure(page, 'TARGET_CRASHED')));

  async function helpers() {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    return processInfo.filter(({ type }) => watched.test(type));
  }

  async function watchedWork() {
    await session.send('Target.setDiscoverTargets', { discover: true });
    const before = await helpers();
    async function check() {
      const now = await helpers();
      const lost = before.find(({ id }) => !now.some((helper) => helper.id === id));
      if (lost) throw new Error(`The browser lost a process (${lost.type}) while it loaded ${page}.`);
    }
    // Lighthouse would wait half a minute for a page whose request was lost.
    async function keepChecking(): Promise<never> {
      for (;;) await sleep(LOOK_EVERY_MS, undefined, { signal: done.signal }).then(check);
    }
    return await Promise.race([work().finally(check), keepChecking()]);
  }

  try {
    return await Promise.race([crashed.promise, watchedWork()]);
  } finally {
    done.abort();
    await session.detach();
  }
}
