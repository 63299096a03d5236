import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findBrowser } from '../../../../platform/browser/find.ts';
import { sweepBrowserHomes } from '../../../../platform/browser/homes.ts';
import { launchBrowser } from '../../../../platform/browser/launch.ts';
import { ownCertificate } from '../../../../targets/site/host/certificate.ts';
import { createSampler } from '../../../../targets/site/lighthouse/sampler.ts';
import { folder, writeFiles } from '../../../support/files.ts';
import { processesWith } from '../../../support/processes.ts';
import { html } from '../support.ts';

const SOON = { timeout: 60_000 };
const { cert } = await ownCertificate();
const never = new AbortController().signal;

// The browser's command line names its profile, so a temp folder of the test's own tells its browsers from any other.
let temp = '';
beforeEach(() => {
  temp = mkdtempSync('/tmp/pawl-life-');
  vi.stubEnv('TMPDIR', temp);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(temp, { recursive: true, force: true });
});

const browsers = () => processesWith(`--user-data-dir=${temp}/`);
const mainBrowser = () => browsers().find((pid) => !processesWith('--type=').includes(pid));
const leftovers = () => [...browsers(), ...readdirSync(temp).filter((name) => name.startsWith('pawl-'))];

/** Serves a page at `/`. `/stall` is never answered, and calls `onStall`; `/stalled` shows it as an image. */
async function site(onStall = () => {}) {
  const page = (url) => html(url === '/stalled' ? '<h1>Hi</h1><img src=/stall>' : '<h1>Hi</h1>');
  const server = createServer(({ url }, response) =>
    url === '/stall' ? onStall() : response.writeHead(200, { 'content-type': 'text/html' }).end(page(url)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    request: (page) => ({
      site: { origin, ports: [server.address().port], proxy: origin, cert },
      page,
      device: 'mobile',
      depth: 'fast',
      throttling: 'simulated',
      coldServer: false,
    }),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

test('the browser stays warm between samples, is replaced after a crash, and ends on a cancel', async () => {
  let onStall = () => process.kill(first, 'SIGKILL');
  using served = await site(() => onStall());
  const sampler = createSampler();
  await sampler.sample(served.request('/'), 90_000, never);
  const first = mainBrowser();
  expect(first).toBeDefined();

  const crash = await sampler.sample(served.request('/stall'), 90_000, never).catch((error) => error);
  expect(crash.message).toMatch(/Lighthouse's process ended/);
  expect(crash.code).toBeUndefined();

  const cancel = new AbortController();
  onStall = () => cancel.abort(new Error('cancelled'));
  await expect(sampler.sample(served.request('/stall'), 90_000, cancel.signal)).rejects.toThrow('cancelled');
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('a lost renderer counts against a page only if it recurs, and a lost network process never does', async () => {
  const victims = ['--type=renderer', 'NetworkService'];
  using served = await site(() => {
    const ofKind = processesWith(victims.shift() ?? '--type=renderer');
    // An old renderer may have ended by itself since the look.
    for (const pid of browsers().filter((each) => ofKind.includes(each)))
      Promise.try(() => process.kill(pid, 'SIGKILL')).catch(() => {});
  });
  const sampler = createSampler();
  const failure = () => sampler.sample(served.request('/stalled'), 90_000, never).catch((error) => error);

  const lost = await failure();
  expect([lost.code, lost.message]).toEqual([undefined, expect.stringContaining('NetworkService')]);
  expect(await failure()).toMatchObject({ code: 'unmeasurable', message: expect.stringContaining('TARGET_CRASHED') });
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('a sample that outlasts its limit is a named error', async () => {
  using served = await site();
  await expect(createSampler().sample(served.request('/stall'), 500, never)).rejects.toMatchObject({
    code: 'unmeasurable',
    message: expect.stringMatching(/more than 0.5 s.*fitness\.lighthouse\.timeout/),
  });
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('an idle browser is closed', async () => {
  using served = await site();
  await createSampler(100).sample(served.request('/'), 90_000, never);
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('the browser has no secrets and no debugging port, and does not survive a SIGKILL of the worker', async () => {
  const stalled = Promise.withResolvers();
  using served = await site(stalled.resolve);
  const worker = join(
    folder({
      'worker.mjs': `import { createSampler } from '${import.meta.dirname}/../../../../targets/site/lighthouse/sampler.ts';
        await createSampler().sample(${JSON.stringify(served.request('/stall'))}, 90000, new AbortController().signal);`,
    }),
    'worker.mjs',
  );
  const child = fork(worker, { execArgv: [], env: { ...process.env, API_KEY: 'hunter2' } });
  await stalled.promise;

  const read = (file) =>
    browsers()
      .map((pid) => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/${file}`) : ''))
      .join();
  expect(read('cmdline')).toContain('--remote-debugging-pipe');
  expect(read('cmdline')).not.toContain('--remote-debugging-port');
  expect(read('environ')).not.toContain('hunter2');

  child.kill('SIGKILL');
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('a browser that is missing or does not start is named, with the remedy', async () => {
  expect(() => findBrowser({ CHROME_PATH: '/no/such/chrome' })).toThrow(/CHROME_PATH is \/no\/such\/chrome/);
  vi.stubEnv('CHROME_PATH', join(folder({ chrome: '#!/bin/sh\nexit 1' }), 'chrome'));
  using served = await site();
  await expect(createSampler().sample(served.request('/'), 90_000, never)).rejects.toMatchObject({
    code: 'missing-tool',
    message: expect.stringMatching(/chrome did not start.*CHROME_PATH/s),
  });
});

test('closing a browser that has a message unread throws nothing into the process', async () => {
  const browser = await launchBrowser();
  const child = browser.process();
  child.kill('SIGSTOP');
  const unanswered = expect(browser.version()).rejects.toThrow();
  await Promise.all([browser.close(), once(child, 'close'), unanswered]);
  await expect.poll(leftovers, SOON).toEqual([]);
});

test('a sweep removes the profile of a browser that is gone, and leaves a running one its own', async () => {
  await using browser = await launchBrowser();
  const running = readdirSync(temp);
  writeFiles(temp, { 'pawl-browser-gone/profile/Cookies': '' });
  await expect.poll(() => sweepBrowserHomes().then(() => readdirSync(temp)), SOON).toEqual(running);
  expect(await browser.version()).toContain('Chrome');
});
