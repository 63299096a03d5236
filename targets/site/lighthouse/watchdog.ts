import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { Nothing } from './presets.ts';

/** Most loads are over by the first look, so they are never disturbed. */
export const LOOK_EVERY_MS = 2500;
const HUNG_AFTER_MS = 10_000;
const BLANK_AFTER_MS = 5000;
const LONGEST_DRAIN_MS = 1000;

type Trouble = 'NO_FCP' | 'PAGE_HUNG';

async function followLoad(page: Page) {
  const session = await page.createCDPSession();
  const requests = new Set<unknown>();
  let lastActivity = performance.now();
  let reached = new Set<string>();
  let mainFrame: string | undefined;

  page.on('request', (request) => requests.add(request));
  for (const end of ['requestfinished', 'requestfailed'] as const) {
    page.on(end, (request) => {
      requests.delete(request);
      lastActivity = performance.now();
    });
  }
  session.on('Page.frameNavigated', ({ frame }) => {
    if (frame.parentId) return;
    mainFrame = frame.id;
    reached = new Set();
  });
  session.on('Page.lifecycleEvent', ({ frameId, name }) => {
    if (name === 'firstContentfulPaint' || frameId === mainFrame) reached.add(name);
  });
  await session.send('Page.enable');
  await session.send('Page.setLifecycleEventsEnabled', { enabled: true });

  return {
    hasBegun: () => mainFrame !== undefined,
    /** Settles once the page has had a moment free. A navigation that cuts it short is as good a sign of life. */
    ping: () => session.send('Runtime.evaluate', { expression: '0' }).catch(() => 'navigated'),
    /** A short wait must not cut off a file that a busy machine delivers late. */
    async drain() {
      for (const end = performance.now() + LONGEST_DRAIN_MS; requests.size > 0 && performance.now() < end; )
        await sleep(10);
    },
    staysBlank: () =>
      reached.has('load') &&
      !reached.has('firstContentfulPaint') &&
      requests.size === 0 &&
      performance.now() - lastActivity > BLANK_AFTER_MS,
  };
}

async function watch(load: Awaited<ReturnType<typeof followLoad>>, signal: AbortSignal): Promise<Trouble> {
  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    // Until the server has answered, a silent tab is not a stuck one.
    if (!load.hasBegun()) continue;
    if (!(await Promise.race([load.ping(), sleep(HUNG_AFTER_MS, undefined, { signal })]))) return 'PAGE_HUNG';
    if (load.staysBlank()) return 'NO_FCP';
  }
}

/**
 * Lighthouse waits 30 s for a first paint and 45 s for a stuck page. The alarm comes sooner where nothing is left to
 * wait for. It can only refuse a page; it never ends a load that is then scored. As a gatherer it watches just the
 * load: afterwards Lighthouse's own scripts may keep a large page busy for long.
 */
export function createWatchdog(page: Page, waitsShort: boolean) {
  const { promise: alarm, resolve, reject } = Promise.withResolvers<Trouble>();
  const loaded = new AbortController();

  class Watchdog extends Nothing {
    #load: Awaited<ReturnType<typeof followLoad>> | undefined;

    override async startInstrumentation() {
      this.#load = await followLoad(page);
      watch(this.#load, loaded.signal).then(resolve, (error) => loaded.signal.aborted || reject(error));
    }
    /** It comes before the trace's end, which a task that is under way would miss. */
    override async stopSensitiveInstrumentation() {
      if (waitsShort) await this.#load?.drain().then(this.#load.ping);
      loaded.abort();
    }
  }
  return { alarm, artifact: { id: 'Watchdog', gatherer: Watchdog, alwaysGather: true } };
}
