import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { PawlError } from '../../../../domain/reasons.ts';
import { findBrowser } from '../../../../platform/browser/find.ts';
import { launchBrowser } from '../../../../platform/browser/launch.ts';
import { folder } from '../../../support/files.ts';
import { openGate } from '../../../support/gate.ts';

afterEach(() => vi.unstubAllEnvs());

const browserThat = (script) => vi.stubEnv('CHROME_PATH', join(folder({ chrome: `#!/bin/sh\n${script}` }), 'chrome'));

async function expectRetryable(work) {
  const error = await work.catch((error) => error);
  expect(error.message).toBe('The browser was killed, or crashed.');
  expect(error).not.toBeInstanceOf(PawlError);
}

test('a browser that is killed while it starts is not a missing tool', async () => {
  browserThat('kill -s KILL $$');
  await expectRetryable(launchBrowser());
});

test('a browser that fails once gets a second try', async () => {
  browserThat(`mkdir "$0.tried" && exit 1; exec '${findBrowser()}' "$@"`);
  await using browser = await launchBrowser();
  expect(browser.connected).toBe(true);
});

test.for([
  ['a login', { fitness: { lighthouse: { serve: '.', login: 'kill.mjs' } } }],
  ['a journey', { fitness: { lighthouse: { serve: '.' } }, behaviour: { controls: 0, journeys: 'kill.mjs' } }],
])('a browser that is killed during %s says nothing about the candidate', async ([, keys]) => {
  const kill = `export default (page) => {
    page.browser().process().kill('SIGKILL');
    throw new Error('the button is missing');
  }`;
  const site = folder({ 'index.html': '<!doctype html><title>Page</title>Text', 'kill.mjs': kill });
  await using gate = await openGate(site, keys);
  await expectRetryable(gate.check(site));
});

test("a promise that a script forgets fails that script, and only other code's ends the process", async () => {
  const input = `
    import { runScript } from '${new URL('../../../../targets/site/journey.ts', import.meta.url)}';
    const page = { wait: async (ms) => { await new Promise((done) => setTimeout(done, ms)); throw new Error('closed'); } };
    const run = (source) => runScript({ path: 'a.js', source }, page, '');
    await run('export default (page) => void page.wait(1)');
    await run('export default (page) => (page.wait(5), new Promise(() => {}))').catch(({ message }) => console.log(message));
    Promise.reject(new Error('a bug elsewhere'));`;
  const { exitCode, stdout, stderr } = await execa(process.execPath, ['--input-type=module'], { input, reject: false });
  expect([exitCode, stdout]).toEqual([1, 'closed']);
  expect(stderr).toContain('a bug elsewhere');
});
