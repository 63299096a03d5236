import { throttling } from 'lighthouse/core/config/constants.js';
import type { Browser } from 'puppeteer-core';
import { becomeDevice } from '../behaviour/devices.ts';
import { createInventory, type Inventory } from '../behaviour/page/inventory.ts';
import { installProbes, type Probes } from '../behaviour/page/probes.ts';
import { findControl, rankControls } from '../behaviour/rules/controls.ts';
import type { Control } from '../behaviour/rules/observation.ts';
import { openTab } from '../tab.ts';
import { unmeasurable } from './failures.ts';
import type { Reading, SampleRequest } from './protocol.ts';

const SLOWDOWN = {
  mobile: throttling.mobileSlow4G.cpuSlowdownMultiplier,
  desktop: throttling.desktopDense4G.cpuSlowdownMultiplier,
};
const LONGEST_SETTLING_MS = 5000;
const MOST_CONSIDERED = 150;
const MOST_FURTHER_TURNS = 3;

/**
 * Runs in the page: keeps the longest time from an input until the main thread has made the frame that answers it.
 * Chrome's own figure adds the time to draw that frame, which without a GPU says more of the machine than of the page.
 */
function watchResponses() {
  let slowest = 0;
  const now = performance.now.bind(performance);
  const onFrame = requestAnimationFrame;
  const post = scheduler.postTask.bind(scheduler);
  // Ahead of the page's timers: work that it has put off until after the frame is no part of the response.
  const frame = () => new Promise<void>((done) => onFrame(() => post(done, { priority: 'user-blocking' })));
  const timeIt = async ({ timeStamp }: Event) => {
    await frame();
    slowest = Math.max(slowest, now() - timeStamp);
  };
  for (const type of ['pointerdown', 'pointerup', 'click', 'keydown', 'keyup', 'input'])
    addEventListener(type, timeIt, { capture: true, passive: true });
  return { frame, slowest: () => frame().then(() => slowest) };
}

declare const __pawl: { probes: Probes; inventory: Inventory; responses: ReturnType<typeof watchResponses> };

async function openPage(browser: Browser, { site, page: path, device, activeMs = 1000 }: SampleRequest) {
  const { page, ...tab } = await openTab(browser, site);
  const session = await page.createCDPSession();
  await becomeDevice(session, { name: 'lighthouse', form: device, obeysViewport: true });
  await page.evaluateOnNewDocument(`if (window === top) {
    const responses = (${watchResponses})();
    const probes = (${installProbes})(false);
    Object.defineProperty(window, '__pawl', { value: { responses, probes, inventory: (${createInventory})(probes) } });
  }`);
  // Behind a tab that it has opened, a page would get no more frames.
  await session.send('Emulation.setFocusEmulationEnabled', { enabled: true });
  page.on('dialog', (dialog) =>
    (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(() => {}),
  );

  async function load() {
    await session.send('Emulation.setCPUThrottlingRate', { rate: 1 });
    await page.goto('about:blank');
    await page.goto(site.origin + path, { timeout: 0 });
    const idle = { idleTime: Math.min(activeMs, 1000), timeout: LONGEST_SETTLING_MS };
    await page.waitForNetworkIdle(idle).catch(() => {});
    await page.evaluate(() => __pawl.probes.stay());
    // A way back would lead out of the page.
    await session.send('Page.resetNavigationHistory');
  }
  const controls = () => page.evaluate(() => __pawl.inventory.take().controls);

  /** Where on the screen a control is, unless it is not there or something covers it. */
  async function reach(control: Control) {
    const index = findControl(control, await controls());
    const point = index < 0 ? undefined : await page.evaluate((at) => __pawl.inventory.reach(at), index);
    return point?.isFree ? { ...point, index } : undefined;
  }

  /** Only the response runs slowed down: finding the control is pawl's own work. */
  async function operate({ use }: Control, { x, y, index }: { x: number; y: number; index: number }) {
    await page.evaluate(() => __pawl.responses.frame());
    await session.send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN[device] });
    if (use === 'choose') await page.evaluate((at) => __pawl.inventory.chooseNext(at), index);
    else if (device === 'desktop') await page.mouse.click(x, y);
    else await page.touchscreen.tap(x, y);
    if (use === 'type') await page.keyboard.type('a1\n');
    const slowest = await page.evaluate(() => __pawl.responses.slowest());
    await session.send('Emulation.setCPUThrottlingRate', { rate: 1 });
    return slowest;
  }

  return { ...tab, load, controls, reach, operate };
}

type OpenPage = Awaited<ReturnType<typeof openPage>>;

/**
 * Uses up to `most` of the controls, one after another. The page is loaded again where one control has hidden the next.
 * A control that is covered from the start, as by a consent dialog, gets further turns after others have been used.
 */
async function useControls(page: OpenPage, controls: Control[], most: number) {
  const waiting = controls.map((control) => ({ control, turns: 0 }));
  const covered: typeof waiting = [];
  const used: Control[] = [];
  let slowest = 0;
  let isFresh = true;
  while (used.length < most) {
    const next = waiting.shift();
    if (!next) break;
    const { control, turns } = next;
    let place = await page.reach(control);
    if (!place && !isFresh && turns === 0) {
      place = await page.load().then(() => page.reach(control));
      isFresh = true;
    }
    if (!place) {
      if (turns < MOST_FURTHER_TURNS) covered.push({ control, turns: turns + 1 });
      continue;
    }
    // A control that gets the page to leave after all has no response to time.
    const response = await page.operate(control, place).catch(page.load);
    isFresh = response === undefined;
    if (response === undefined) continue;
    slowest = Math.max(slowest, response);
    used.push(control);
    waiting.unshift(...covered.splice(0));
  }
  return { used, slowest };
}

/** The slowest response to a page's controls, in real time. */
export async function sampleInput(browser: Browser, request: SampleRequest): Promise<Reading> {
  const { page: path, controls: wanted = 0 } = request;
  try {
    await using page = await openPage(browser, request);
    await page.load();
    const { used, slowest } = Array.isArray(wanted)
      ? await useControls(page, wanted, wanted.length)
      : await useControls(page, rankControls(await page.controls(), []).slice(0, MOST_CONSIDERED), wanted);
    return { values: { inpMs: Math.round(slowest) }, warnings: [], controls: used };
  } catch (error) {
    if (!browser.connected) throw error;
    throw unmeasurable(path, `its controls could not be used: ${(error as Error).message}`);
  }
}
