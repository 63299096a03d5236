import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, LaunchOptions } from 'puppeteer-core';
import { PawlError } from '../../domain/reasons.ts';
import { findBrowser } from './find.ts';

/** Chrome puts a socket below its temp folder, and dies if that path passes 107 bytes. */
const LONGEST_TMPDIR = 40;

/** Flags under which a browser reaches nothing but 127.0.0.1 by itself. Looking up names is left to its proxy. */
export const CLOSED_NETWORK_FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-pings',
  // Chrome refuses to sandbox itself as root.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/**
 * Reads a pid, waits for the end of its input, then kills that process group and removes a folder. The input ends when
 * this process does, so it also cleans up after a SIGKILL, which no handler here would see. A browser that
 * was still starting has no pid yet, and exits by itself when its pipe closes.
 */
const SWEEP = 'read -r pid; read -r _; kill -s KILL -- "-$pid" || sleep 2; rm -rf "$0" || { sleep 1; rm -rf "$0"; }';

/** A headless browser, driven over a pipe: a page could reach a debugging port. Close it, or hold it with `await using`. */
export async function launchBrowser(
  flags: string[] = [],
  options: Pick<LaunchOptions, 'defaultViewport' | 'ignoreDefaultArgs'> = {},
): Promise<Browser> {
  const executablePath = findBrowser();
  const { launch } = await import('puppeteer-core');
  const home = await mkdtemp(join(tmpdir().length > LONGEST_TMPDIR ? '/tmp' : tmpdir(), 'pawl-browser-'));
  // It prints nothing, but holds stdout open: whoever waits for this process's output to end also waits for the sweep.
  const sweeper = spawn('/bin/sh', ['-c', SWEEP, home], { detached: true, stdio: ['pipe', 'inherit', 'ignore'] });
  const swept = once(sweeper, 'exit');
  const sweep = async () => {
    sweeper.stdin.end();
    await swept;
  };
  try {
    const browser = await launch({
      ...options,
      executablePath,
      pipe: true,
      args: [...CLOSED_NETWORK_FLAGS, ...flags],
      userDataDir: join(home, 'profile'),
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: 'en_US.UTF-8' },
      downloadBehavior: { policy: 'deny' },
      timeout: 120_000,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    sweeper.stdin.write(`${browser.process()?.pid}\n`);
    browser.process()?.once('exit', sweep);
    // A browser that dies with a message unread resets its pipe. Puppeteer stops listening once it has disconnected.
    for (const pipe of browser.process()?.stdio ?? []) pipe?.on('error', () => {});
    // The profile is thrown away, so an orderly exit saves nothing, and a stuck page could hold it up.
    browser.close = async () => {
      await browser.disconnect();
      await sweep();
    };
    return browser;
  } catch (error) {
    await sweep();
    throw new PawlError(
      'missing-tool',
      `${executablePath} did not start: ${(error as Error).message}\nRun it by hand to see why, or set CHROME_PATH to another.`,
    );
  }
}
