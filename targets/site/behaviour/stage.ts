import { hash } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { tmpdir } from 'node:os';
import pLimit from 'p-limit';
import { PawlError } from '../../../domain/reasons.ts';
import { launchBrowser, whileAlive } from '../../../platform/browser/launch.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { assertRoom } from '../../../platform/disk.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { getJson, putJson } from '../../../platform/store/store.ts';
import { ownCertificate, trustFlag } from '../host/certificate.ts';
import { type Hosted, hostSite } from '../host/index.ts';
import { openTab, type Site } from '../tab.ts';
import type { Pictured } from './observe.ts';
import type { LoadedScript } from './rules/observation.ts';
import type { Tab } from './visit.ts';

export type Side = 'original' | 'candidate';
export type Stage = Awaited<ReturnType<typeof openStage>>;
/** A visit of the original, with the time that it was told and the store key of its screenshot. */
export type Recorded<Seen> = Pictured<Seen> & { epoch: number; screenshot: string };

const VISIT_TIMEOUT_MS = 90_000;
const LANES = 2;

const FLAGS = [
  '--disable-smooth-scrolling',
  // Holds animated images at their first frame.
  '--blink-settings=imageAnimationPolicy=2',
  // Text is then drawn alike whether or not it has a layer of its own.
  '--disable-lcd-text',
  // Each visit has a context of its own, so a renderer that is kept ready for the next would never be used.
  '--disable-features=SpareRendererForSitePerProcess',
];

/** A page could not be visited, twice over. */
export class VisitError extends Error {
  readonly side: Side;

  constructor(side: Side, cause: unknown) {
    super(cause instanceof Error ? cause.message : String(cause));
    this.side = side;
  }
}

/** One browser, both sites, and the original's recording. */
export async function openStage(run: Run, checkouts: Record<Side, Checkout>, signal: AbortSignal) {
  await using stack = new AsyncDisposableStack();
  const sites: Partial<Record<Side, Promise<Hosted>>> = {};
  stack.defer(async () => {
    await Promise.allSettled(Object.values(sites).map(async (site) => (await site)[Symbol.asyncDispose]()));
  });
  const browser = stack.use(await launchBrowser([...FLAGS, trustFlag((await ownCertificate()).cert)]));
  const sources = new Map<string, string>();

  const showsCredential = (text: string) => run.confinement.maskCredentials(text) !== text;

  const signsIn = run.config.fitness.lighthouse?.login !== undefined;
  // During a login a page may write to other hosts, so nothing else may be open then.
  const limit = pLimit(signsIn ? 1 : LANES);
  const key = (...parts: string[]) => run.key('behaviour', 'hosted-original', ...parts);

  /** Served on first use: a recorded original may never be needed. */
  async function siteOf(side: Side): Promise<Site> {
    // A stage that has closed must start no server.
    if (!browser.connected) throw new Error('The browser has gone.');
    sites[side] ??= hostSite(run, checkouts[side], signal);
    return (await sites[side]).site;
  }

  async function attempt<Seen>(site: Site, work: (tab: Tab) => Promise<Seen>): Promise<Seen> {
    signal.throwIfAborted();
    const { origin, cert } = site;
    await using tab = await openTab(browser, site);
    const { promise: stopped, reject } = Promise.withResolvers<never>();
    const giveUp = () => reject(new Error(`it was still busy after ${VISIT_TIMEOUT_MS / 1000} s`));
    using _timer = setTimeout(giveUp, VISIT_TIMEOUT_MS);
    using _listener = addAbortListener(signal, () => reject(signal.reason));
    return await Promise.race([work({ page: tab.page, origin, cert, sources, showsCredential }), stopped]);
  }

  /** Does `work` in a fresh tab, and once more if that fails. */
  async function visit<Seen>(side: Side, work: (tab: Tab) => Promise<Seen>): Promise<Seen> {
    const isCandidates = (error: unknown) =>
      side === 'candidate' && error instanceof PawlError && error.code === 'unmeasurable';
    const site = await siteOf(side).catch((error) => {
      throw isCandidates(error) ? new VisitError(side, error) : error;
    });
    try {
      return await attempt(site, work).catch(() => attempt(site, work));
    } catch (error) {
      signal.throwIfAborted();
      // Tabs crash when the browser cannot write.
      await assertRoom(tmpdir());
      throw error instanceof PawlError && !isCandidates(error) ? error : new VisitError(side, error);
    }
  }

  const inTab = <Seen>(side: Side, work: (tab: Tab) => Promise<Seen>) =>
    limit(() => whileAlive(browser, visit(side, work)));

  /** The original's visit under this name: made once in a run, and read from the store after that. */
  async function recorded<Seen extends { scripts: LoadedScript[] }>(
    name: unknown,
    work: (tab: Tab, epoch: number) => Promise<Pictured<Seen>>,
  ): Promise<Recorded<Seen>> {
    const id = hash('sha256', JSON.stringify(name)).slice(0, 20);
    const stored = await getJson<Recorded<Seen>>(run.store, key(`${id}.json`));
    if (stored) return { ...stored, png: await run.store.get(stored.screenshot) };

    // Early in a minute, so that a page's clock shows the same one however long its scripts take.
    const epoch = Math.floor(Date.now() / 60_000) * 60_000 + 10_000;
    const visited = await inTab('original', (tab) => work(tab, epoch));
    const seen = { ...visited, epoch, screenshot: key(`${id}-${epoch}.png`) };
    const saved = await run.store.list(key('scripts'));
    for (const { hash: script } of seen.scripts)
      if (!saved.includes(script)) await run.store.put(key('scripts', script), await source(script));
    if (seen.png) await run.store.put(seen.screenshot, seen.png);
    await putJson(run.store, key(`${id}.json`), { ...seen, png: undefined });
    return seen;
  }

  const source = async (script: string) => sources.get(script) ?? String(await run.store.get(key('scripts', script)));

  const resources = stack.move();
  return {
    inTab,
    recorded,
    source,
    [Symbol.asyncDispose]() {
      limit.clearQueue();
      return resources.disposeAsync();
    },
  };
}
