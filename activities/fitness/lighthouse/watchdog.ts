import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';

/** Most loads are over by the first look, so they are never disturbed. */
const LOOK_EVERY_MS = 2500;
const HUNG_AFTER_MS = 10_000;
const BLANK_AFTER_MS = 5000;

/**
 * Lighthouse waits 30 s for a first paint and 45 s for a stuck page. This gives up sooner where nothing is left to
 * wait for. It can only refuse a page; it never ends a load that is then scored.
 */
export async function watchLoad(page: Page, signal: AbortSignal): Promise<'NO_FCP' | 'PAGE_HUNG'> {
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

  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    // Until the server has answered, a silent tab is not a stuck one.
    if (!mainFrame) continue;
    const ping = session.send('Runtime.evaluate', { expression: '0' }).catch(() => 'navigated');
    if (!(await Promise.race([ping, sleep(HUNG_AFTER_MS, undefined, { signal })]))) return 'PAGE_HUNG';
    const idle = reached.has('load') && requests.size === 0 && performance.now() - lastActivity > BLANK_AFTER_MS;
    if (idle && !reached.has('firstContentfulPaint')) return 'NO_FCP';
  }
}
