import type { Browser, Page } from 'puppeteer-core';
import { PawlError } from '../../domain/reasons.ts';
import { whileAlive } from '../../platform/browser/launch.ts';
import type { RunConfig } from '../../platform/runs/run.ts';
import { trustInNode } from './host/certificate.ts';
import { runScript, type Script } from './journey.ts';

/** All that a browser needs to visit a site. It is plain data, so it can go to another process. */
export interface Site {
  origin: string;
  /** The ports of this machine that are the site's own. */
  ports: number[];
  /** The proxy for every other address. */
  proxy: string;
  /** The certificate of the site, and of the proxy for all other hosts. */
  cert: string;
  /** A PUT to `switch` lets the page sign in on another host, and a DELETE ends that. */
  login?: { script: Script; switch: string } | undefined;
}

export function siteConfig({ config }: RunConfig) {
  if (config.fitness.lighthouse) return config.fitness.lighthouse;
  throw new PawlError('bad-config', 'There is no site to visit. Set fitness.lighthouse in pawl.yaml.');
}

/** A blank tab in a fresh context, signed in if the site has a login. Disposing of it closes the context. */
export async function openTab(browser: Browser, site: Site): Promise<{ page: Page } & AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  const context = await browser.createBrowserContext({
    proxyServer: site.proxy,
    // Chrome would otherwise go straight to any port on loopback, such as Temporal's.
    proxyBypassList: ['<-loopback>', ...site.ports.flatMap((port) => [`127.0.0.1:${port}`, `localhost:${port}`])],
    downloadBehavior: { policy: 'deny' },
  });
  stack.defer(() => context.close().catch((error) => (browser.connected ? Promise.reject(error) : undefined)));
  const page = await context.newPage();
  if (site.login) await whileAlive(browser, signIn(site, site.login, page));
  const resources = stack.move();
  return { page, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

type Address = Pick<Site, 'origin' | 'cert'>;

/** Runs a user's script on the site. */
export function runOnSite(script: Script, page: Page, { origin, cert }: Address, timeoutMs?: number) {
  trustInNode(cert);
  return runScript(script, page, origin, timeoutMs);
}

/** In the tab that is then used, so that a login kept in `sessionStorage` holds too. */
async function signIn(site: Site, login: NonNullable<Site['login']>, page: Page) {
  await fetch(login.switch, { method: 'PUT' });
  try {
    await runOnSite(login.script, page, site);
    await page.goto('about:blank');
  } catch (error) {
    if (error instanceof PawlError) throw error;
    const why = error instanceof Error ? error.message : error;
    throw new PawlError('unmeasurable', `The login script ${login.script.path} failed: ${why}`);
  } finally {
    await fetch(login.switch, { method: 'DELETE' });
  }
}
