import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, Page } from 'puppeteer-core';
import type { SiteConfig } from '../../config/lighthouse.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Checkout, Listener } from '../confinement/types.ts';
import type { Run } from '../run.ts';
import { whileAlive } from './launch.ts';
import { readScript, runScript, type Script } from './script.ts';
import { resolveInside, servableFile, serveFolder } from './static.ts';

/** A server lives for one comparison, whose own limits end it long before this. */
const SERVER_LIFETIME_MS = 6 * 60 * 60_000;

/** All that a browser needs to visit a site. It is plain data, so it can go to another process. */
export interface Site {
  origin: string;
  /** The proxy for every other address. */
  proxy: string;
  login?: Script | undefined;
}

async function serveFiles(checkout: Checkout, { serve, fallback }: SiteConfig): Promise<Listener> {
  const folder = { dir: join(checkout.dir, serve ?? '.'), root: checkout.root, fallback };
  const real = await resolveInside(folder.root, folder.dir);
  if (!real || !(await stat(real)).isDirectory()) {
    throw new PawlError(
      'unmeasurable',
      `The checkout has no folder ${serve} to serve. Set \`build\` to the command that makes it, or correct fitness.lighthouse.serve.`,
    );
  }
  if (fallback && !(await servableFile(folder, fallback))) {
    throw new PawlError(
      'unmeasurable',
      `There is no file ${fallback} in ${serve}. Correct fitness.lighthouse.fallback.`,
    );
  }
  return serveFolder(folder);
}

export function siteConfig({ config }: Run) {
  if (config.fitness.lighthouse) return config.fitness.lighthouse;
  throw new PawlError('bad-config', 'There is no site to visit. Set fitness.lighthouse in pawl.yaml.');
}

/** Serves a built checkout as `fitness.lighthouse` says, until disposed. */
export async function serveSite(run: Run, checkout: Checkout, signal?: AbortSignal): Promise<Site & AsyncDisposable> {
  const config = siteConfig(run);
  const login = config.login ? await readScript(run, config.login, 'fitness.lighthouse.login') : undefined;
  await using stack = new AsyncDisposableStack();
  const { origin } = stack.use(
    await (config.start
      ? run.confinement.serve({
          kind: 'server',
          command: config.start,
          checkout,
          timeoutMs: SERVER_LIFETIME_MS,
          signal,
        })
      : serveFiles(checkout, config)),
  );
  const proxy = stack.use(await run.confinement.browserProxy()).origin;
  const held = stack.move();
  return { origin, proxy, login, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

/** A blank tab in a fresh context, signed in if the site has a login. Disposing of it closes the context. */
export async function openTab(browser: Browser, site: Site): Promise<{ page: Page } & AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  const { port } = new URL(site.origin);
  const context = await browser.createBrowserContext({
    proxyServer: site.proxy,
    // Chrome would otherwise go straight to any port on loopback, such as Temporal's.
    proxyBypassList: ['<-loopback>', ...['127.0.0.1', 'localhost'].map((host) => `${host}:${port}`)],
    downloadBehavior: { policy: 'deny' },
  });
  stack.defer(() => context.close().catch((error) => (browser.connected ? Promise.reject(error) : undefined)));
  const page = await context.newPage();
  if (site.login) await whileAlive(browser, signIn(site.login, page, site.origin));
  const held = stack.move();
  return { page, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

/** In the tab that is then used, so that a login kept in `sessionStorage` holds too. */
async function signIn(login: Script, page: Page, origin: string) {
  try {
    await runScript(login, page, origin);
    await page.goto('about:blank');
  } catch (error) {
    if (error instanceof PawlError) throw error;
    throw new PawlError(
      'unmeasurable',
      `The login script ${login.path} failed: ${error instanceof Error ? error.message : error}`,
    );
  }
}
