import { hash } from 'node:crypto';
import { screenOf } from './devices.ts';
import { readMarkup, readRules, revealAll } from './page/markup.ts';
import { appeared, findControl, visibleEffects } from './rules/controls.ts';
import { isThirdParty } from './rules/loading.ts';
import type { Control, Look, Phase, Request, Use } from './rules/observation.ts';
import { addressOn } from './traffic.ts';
import { type Conditions, startVisit, type Tab, type Visit } from './visit.ts';

/** Lighthouse stops tracing once a page has been quiet for this long. */
const TRACE_MS = 1000;
/** About a minute, and no multiple of an interval that a carousel might have. */
const STAY_MS = 61_730;
export const TALLEST_SCREENSHOT = 12_000;

/** `cut` names each bound at which the recording stopped: `500 scripts`. */
export type Pictured<Seen> = Seen & { png?: Buffer; cut?: string[] };

const sent = (requests: Request[], test: (request: Request) => boolean) =>
  requests.filter(test).map(({ method, url }) => `sends ${method} ${url.replace(/\d+(?=[^:]*$)/g, '0')}`);

/** Every sort of input that wakes a script held back for "the first interaction", and that itself does nothing. */
async function stir({ page }: Tab, visit: Visit) {
  await page.mouse.move(1, 1);
  await page.keyboard.press('Shift');
  if (visit.hasTouch) await visit.touch({ x: 1, y: 1 }, 'touchCancel');
  else await page.mouse.wheel({ deltaY: -1 });
  await visit.run(() => scrollBy({ top: 1, behavior: 'instant' }));
}

async function scrollThrough(visit: Visit) {
  await visit.run(revealAll);
  await visit.run(async ({ clock }, most: number) => {
    for (let top = innerHeight; top < Math.min(document.documentElement.scrollHeight, most); top += innerHeight) {
      scrollTo({ top, behavior: 'instant' });
      await clock.frame();
      await clock.advance(100);
    }
  }, TALLEST_SCREENSHOT);
  await visit.rest();
  await visit.run(() => scrollTo({ top: 0, behavior: 'instant' }));
  await visit.wait(5 * TRACE_MS);
}

/** Loads a page, stays for a minute, stirs it, scrolls through it, and records all that it shows and does. */
export async function look(tab: Tab, conditions: Conditions): Promise<Pictured<Look>> {
  const { device } = conditions;
  const visit = await startVisit(tab, conditions, true);
  const { requests, errors } = visit.traffic;
  let counted = 0;
  async function phase(ms: number): Promise<Phase> {
    await visit.wait(ms);
    const own = requests.slice(counted);
    counted = requests.length;
    const steps = await visit.scripts.takeSteps();
    return { requests: own, steps: steps + (await visit.run(({ clock }) => clock.takeReadings())) };
  }

  const load = await phase(TRACE_MS);
  const early = await visit.take();
  const distantTimers = await visit.run(({ clock }, ms: number) => clock.dueAfter(ms), STAY_MS);
  const wait = await phase(STAY_MS);
  await stir(tab, visit);
  const input = await phase(TRACE_MS);
  const late = appeared(early.items, (await visit.take()).items);
  await scrollThrough(visit);

  const { items, controls, cut } = await visit.take();
  const { handlers, declares, embeds, ...markup } = await visit.run(readMarkup);
  const { deeds, listens, ...probed } = await visit.run(({ probes: { deeds, listens, tells, opening } }) => ({
    deeds,
    listens: [...listens],
    tells: [...tells],
    opening,
  }));
  const { nodes } = await visit.session.send('Accessibility.getFullAXTree');
  const rules = device.name === 'lighthouse' ? [] : await visit.run(readRules);
  const scripts = await visit.scripts.finish();
  // V8 compiles a handler in an attribute only once it fires.
  for (const source of handlers) {
    const digest = hash('sha256', source);
    tab.sources.set(digest, source);
    scripts.push({ hash: digest, name: conditions.path, ran: [] });
  }
  // Taken before the screenshot, which resizes the page.
  const seen = structuredClone({ requests, errors });
  const { width, height } = (await visit.session.send('Page.getLayoutMetrics')).cssContentSize;
  const area = { x: 0, y: 0, width: Math.min(width, 2000), height: Math.min(height, TALLEST_SCREENSHOT) };
  const png = await visit.screenshot({ ...area, scale: 1 / screenOf(device).deviceScaleFactor });

  return {
    ...seen,
    ...markup,
    ...probed,
    items,
    early: early.items,
    late,
    distantTimers,
    largestPaint: early.largestPaint,
    phases: { load, wait, input },
    controls,
    scripts,
    rules,
    embeds: embeds.map((url) => addressOn(tab.origin, url)),
    tree: nodes
      .filter(({ ignored, role }) => !ignored && role?.value !== 'InlineTextBox')
      .map(({ role, name }) => ({
        role: `${role?.value}`,
        name: `${name?.value ?? ''}`.replaceAll(tab.origin, '').replace(/\s+/g, ' ').trim(),
      })),
    traits: [
      ...declares,
      ...deeds,
      ...listens.map((type) => `listens for ${type}`),
      ...sent(seen.requests, ({ method, url }) => method !== 'GET' && !isThirdParty(url)),
    ],
    png,
    cut: [...cut, ...visit.cut()],
  };
}

type Reaction = Pick<Use, 'effects' | 'items' | 'rules'>;
type Used = Pictured<Use> & { tried: number };

const NOT_THERE: Reaction = { effects: undefined, items: [], rules: [] };

async function operate(tab: Tab, visit: Visit, control: Control): Promise<Reaction> {
  const locate = async () => {
    const state = await visit.take();
    return { ...state, index: findControl(control, state.controls) };
  };

  let before = await locate();
  // Below the first screen, a control may not be there until it is scrolled to.
  if (before.index < 0 || control.box.y + control.box.height > before.screenHeight) {
    await visit.run((_, y: number) => scrollTo({ top: y - innerHeight / 2, behavior: 'instant' }), control.box.y);
    await visit.wait(2 * TRACE_MS);
    before = await locate();
  }
  const target = before.controls[before.index];
  if (!target) return NOT_THERE;
  const { scrolled, x, y } = await visit.run(({ inventory }, index: number) => inventory.reach(index), before.index);
  await visit.run(({ probes }) => probes.deeds.splice(0));
  const known = visit.traffic.requests.length;

  if (control.use === 'choose')
    await visit.run(({ inventory }, index: number) => inventory.chooseNext(index), before.index);
  else if (visit.hasTouch) await visit.touch({ x, y }, 'touchEnd');
  else await tab.page.mouse.click(x, y);
  if (control.use === 'type') {
    await visit.run(({ clock }) => clock.frame());
    await tab.page.keyboard.type('a1');
    await tab.page.keyboard.press('Enter');
  }
  await visit.wait(TRACE_MS);

  const after = await visit.take();
  const requests = visit.traffic.requests.slice(known);
  return {
    effects: [
      ...(await visit.run(({ probes }) => probes.deeds)),
      ...sent(requests, ({ type }) => ['Fetch', 'XHR', 'Ping'].includes(type)),
      ...(Math.abs(after.scrolled - scrolled) > after.screenHeight / 2 ? ['scrolls the page'] : []),
      ...visibleEffects(target, before.items, after.items),
    ],
    items: appeared(before.items, after.items),
    rules: requests.some(({ type }) => type === 'Stylesheet')
      ? (await visit.run(readRules)).map((rule) => ({ ...rule, used: false }))
      : [],
  };
}

/**
 * Uses a control as the first thing that a visitor does. One that does nothing leaves the page fresh, so the next is
 * tried in it. `tried` is how many were, and the result is that of the last.
 */
export async function use(tab: Tab, conditions: Conditions, controls: Control[], counting: boolean): Promise<Used> {
  const visit = await startVisit(tab, conditions, counting);
  await visit.wait(TRACE_MS);
  let outcome = NOT_THERE;
  let tried = 0;
  for (const control of controls) {
    outcome = await operate(tab, visit, control);
    tried++;
    if (outcome.effects?.length) break;
    // Code whose effect cannot be seen, such as copying, is not compared, so its loss must count as a deletion.
    await visit.scripts.forget();
  }
  const { requests, errors } = visit.traffic;
  const scripts = await visit.scripts.finish();
  // Only a second visit can end in a finding, and need a picture.
  const png = conditions.variation > 0 ? await visit.screenshot() : undefined;
  return { ...outcome, requests, errors, scripts, tried, png, cut: visit.cut() };
}
