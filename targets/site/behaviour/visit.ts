import type { Page } from 'puppeteer-core';
import { OWN_SCRIPT, type Sources, watchScripts } from './coverage.ts';
import { becomeDevice, type Device } from './devices.ts';
import { type Clock, installClock } from './page/clock.ts';
import { createInventory, type Inventory } from './page/inventory.ts';
import { installProbes, type Probes } from './page/probes.ts';
import { readTexts } from './page/texts.ts';
import type { Box } from './rules/observation.ts';
import { watchTraffic } from './traffic.ts';

/** Everything that makes one visit differ from another, apart from the site. */
export interface Conditions {
  path: string;
  device: Device;
  /** The time that the page is told. */
  epoch: number;
  /** Another variation has another time and other random numbers. */
  variation: number;
}

export interface Tab {
  page: Page;
  origin: string;
  cert: string;
  /** A visit adds the scripts that it meets. */
  sources: Sources;
  showsCredential(text: string): boolean;
}

interface Instruments {
  clock: Clock;
  probes: Probes;
  inventory: Inventory;
}

export type Visit = Awaited<ReturnType<typeof startVisit>>;

/** Time passes in steps, and what each one starts to load arrives before the next. */
const STEPS = [0.02, 0.18, 0.8];
const LONGEST_CHAIN = 10;

/** Loads a page with its clock stopped. */
export async function startVisit(
  { page, origin, sources, showsCredential }: Tab,
  conditions: Conditions,
  counting: boolean,
) {
  const { path, device, epoch, variation } = conditions;
  await page.setViewport(null);
  const session = await page.createCDPSession();
  const [traffic, scripts] = await Promise.all([
    watchTraffic(session, origin),
    watchScripts(session, origin, sources, counting),
    becomeDevice(session, device),
    // Behind a tab that it has opened, a page would get no more frames.
    session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    page.evaluateOnNewDocument(`if (window === top) {
      const probes = (${installProbes})(${device.name === 'lighthouse'});
      const clock = (${installClock})(${epoch}, ${variation});
      Object.defineProperty(window, '__pawl', { value: { probes, clock, inventory: (${createInventory})(probes) } });
    }\n//# sourceURL=${OWN_SCRIPT}`),
  ]);
  page.on('dialog', (dialog) => dialog.dismiss().catch(() => {}));

  /** Runs on the session that reports requests, so every request that `work` starts is known when it returns. */
  async function run<Value, Argument = undefined>(
    work: (instruments: Instruments, argument: Argument) => Value,
    argument?: Argument,
  ): Promise<Awaited<Value>> {
    const expression = `(${work})(__pawl, ${JSON.stringify(argument)})\n//# sourceURL=${OWN_SCRIPT}`;
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception?.description?.split('\n')[0] ?? exceptionDetails.text);
    return result.value;
  }

  /** Waits for what is loading, and for what that loads in turn. */
  async function rest() {
    await traffic.drain();
    for (let links = 0; links < LONGEST_CHAIN; links++) {
      const known = traffic.requests.length;
      await run(({ clock }) => clock.frame());
      if (!(await traffic.drain()) && traffic.requests.length === known) return;
    }
  }

  const response = await page.goto(new URL(path, origin).href, { timeout: 0 });
  if (response && !response.ok()) throw new Error(`it answers with status ${response.status()}`);
  await run(({ probes }) => probes.stay());

  return {
    session,
    traffic,
    scripts,
    run,
    rest,
    hasTouch: device.form === 'mobile',
    take: () => run(({ inventory }) => inventory.take()),
    cut: () => [...traffic.cut(), ...scripts.cut()],

    async wait(ms: number) {
      for (const share of STEPS) {
        await rest();
        await run(({ clock }, span: number) => clock.advance(span), ms * share);
      }
      if (await traffic.drain()) await rest();
    },

    /** Both halves go at once, or a busy machine would make a long press of it. */
    async touch(point: { x: number; y: number }, end: 'touchEnd' | 'touchCancel') {
      await Promise.all([
        session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point] }),
        session.send('Input.dispatchTouchEvent', { type: end, touchPoints: [] }),
      ]);
    },

    /** Of the screen, or of a part of the whole page. The page is of no use afterwards. */
    async screenshot(clip?: Box & { scale: number }): Promise<Buffer> {
      // The page is told which of its texts to hide, and never what a credential is.
      const texts = await run(readTexts);
      if (showsCredential(texts.join('\n'))) await run(readTexts, texts.map(showsCredential));
      // To picture more than the screen, Chrome shrinks it to one pixel for a moment. The page must not react.
      await run(() => {
        const still = new CSSStyleSheet();
        still.replaceSync('*, ::before, ::after { transition: none !important; animation-duration: 0s !important }');
        document.adoptedStyleSheets.push(still);
      });
      await session.send('Emulation.setScriptExecutionDisabled', { value: true });
      const { data } = await session.send('Page.captureScreenshot', {
        clip,
        captureBeyondViewport: clip !== undefined,
        optimizeForSpeed: true,
      });
      return Buffer.from(data, 'base64');
    },
  };
}
