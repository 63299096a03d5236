import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, LaunchOptions } from 'puppeteer-core';
import { PawlError } from '../../domain/reasons.ts';
import { assertRoom } from '../disk.ts';
import { findBrowser } from './find.ts';
import { newBrowserHome, occupy } from './homes.ts';
import { startSweeper } from './sweeper.ts';

type Options = Pick<LaunchOptions, 'defaultViewport' | 'ignoreDefaultArgs'>;

const EXIT_MS = 5000;

/** Flags under which a browser reaches nothing but 127.0.0.1 by itself. Looking up names is left to its proxy. */
export const CLOSED_NETWORK_FLAGS = [
  '--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-pings',
  // Chrome refuses to sandbox itself as root.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

const gone = () => new Error('The browser was killed, or crashed.');

/** Calls back when a process with this argument starts. Puppeteer hands its own over only after a launch that worked. */
function onSpawn(argument: string, callback: (child: ChildProcess) => void): Disposable {
  const listener = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    process.nextTick(() => child.spawnargs.includes(argument) && callback(child));
  };
  subscribe('child_process', listener);
  return { [Symbol.dispose]: () => void unsubscribe('child_process', listener) };
}

async function launchOnce(flags: string[], options: Options): Promise<Browser> {
  const executablePath = findBrowser();
  const { launch } = await import('puppeteer-core');
  const home = newBrowserHome();
  const profile = `--user-data-dir=${join(home, 'profile')}`;
  const { watch, sweep } = await startSweeper(home);
  const exit = Promise.withResolvers<NodeJS.Signals | null>();
  using _spawn = onSpawn(profile, (child) => {
    watch(child.pid);
    // A browser that dies with a message unread resets its pipe, and Puppeteer does not always listen.
    for (const pipe of child.stdio ?? []) pipe?.on('error', () => {});
    child.on('error', () => exit.resolve(null)).once('exit', (_status, signal) => exit.resolve(signal));
  });
  try {
    const occupation = occupy(home);
    void exit.promise.then(() => occupation?.[Symbol.dispose]());
    const launched = launch({
      ...options,
      executablePath,
      pipe: true,
      issuesEnabled: false,
      args: [...CLOSED_NETWORK_FLAGS, profile, ...flags],
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'en_US.UTF-8' },
      downloadBehavior: { policy: 'deny' },
      timeout: 120_000,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    // Puppeteer would wait out its timeout for a dead browser's first tab.
    const browser = await Promise.race([launched, exit.promise.then(() => Promise.reject(new Error('it exited')))]);
    void exit.promise.then(sweep);
    // The profile is thrown away, so an orderly exit saves nothing, and a stuck page could hold it up.
    browser.close = async () => {
      await browser.disconnect();
      await sweep();
      // The sweeper can be killed too.
      browser.process()?.kill('SIGKILL');
    };
    return browser;
  } catch (error) {
    // The pipe closes a moment before the exit is known.
    const signal = await Promise.race([exit.promise, sleep(EXIT_MS, null, { ref: false })]);
    await assertRoom(dirname(home)).finally(sweep);
    if (signal === 'SIGKILL' || signal === 'SIGTERM') throw gone();
    throw new PawlError(
      'missing-tool',
      `${executablePath} did not start: ${(error as Error).message}\nRun it by hand to see why, or set CHROME_PATH to another.`,
    );
  }
}

/**
 * A headless browser, driven over a pipe: a page could reach a debugging port. Close it, or hold it with `await using`.
 * It gets a second try, since one whose helper is killed while it starts fails just as a broken one does.
 */
export const launchBrowser = (flags: string[] = [], options: Options = {}): Promise<Browser> =>
  launchOnce(flags, options).catch(() => launchOnce(flags, options));

/** What `work` gives or throws says something about a page only if the browser outlived it. Else this is a plain Error. */
export async function whileAlive<Value>(browser: Browser, work: Promise<Value>): Promise<Value> {
  const { promise: disconnected, resolve } = Promise.withResolvers<unknown>();
  browser.on('disconnected', resolve);
  await Promise.race([work.catch(() => {}), browser.connected && disconnected]);
  browser.off('disconnected', resolve);
  // Tabs can be seen to die before their browser is, so it is asked.
  const ask = async () => (await browser.target().createCDPSession()).detach();
  await ask().catch(() => Promise.reject(gone()));
  return work;
}
