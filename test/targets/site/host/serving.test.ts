import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostSite } from '../../../../targets/site/host/index.ts';
import { runScript } from '../../../../targets/site/journey.ts';
import { redirectFailure } from '../../../../targets/site/lighthouse/failures.ts';
import { createLighthouse } from '../../../../targets/site/lighthouse/index.ts';
import { folder } from '../../../support/files.ts';
import { ask as askHost, checkoutOf, runWith } from '../support.ts';

async function ask(hosted, path, sent = {}) {
  const { status, headers, body } = await askHost(hosted, path, sent);
  return [status, headers.location ?? String(body)];
}

describe('a static folder', () => {
  test('is served as a static host would', async () => {
    const files = { 'dist/index.html': 'home', 'dist/docs/index.html': 'docs', 'dist/größe #1%.html': 'size' };
    await using site = await hostSite(runWith({ serve: 'dist' }), checkoutOf(files));
    expect(await ask(site, '/?a=1')).toEqual([200, 'home']);
    expect(await ask(site, '/docs?a=1')).toEqual([301, '/docs/?a=1']);
    expect(await ask(site, '//docs')).toEqual([301, '/docs/']);
    expect(await ask(site, '/docs/')).toEqual([200, 'docs']);
    expect(await ask(site, `/${encodeURIComponent('größe #1%')}`)).toEqual([200, 'size']);
    expect(await ask(site, '/', { range: 'bytes=-2' })).toEqual([206, 'me']);
    expect((await ask(site, '/%E0%A4%A'))[0]).toBe(400);
  });

  test('gives away nothing hidden, and nothing outside the checkout', async () => {
    const checkout = checkoutOf({
      '.git/config': 'secret',
      '.env': 'secret',
      'source.txt': 'secret',
      'node_modules/.pnpm/lib.js': 'lib',
      'dist/.env.local': 'secret',
      'dist/.well-known/security.txt': 'contact',
    });
    const links = {
      'out.txt': join(folder({ 'file.txt': 'secret' }), 'file.txt'),
      'env.txt': '../.env',
      git: '../.git',
      'lib.js': '../node_modules/.pnpm/lib.js',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(checkout.dir, 'dist', name));
    await using site = await hostSite(runWith({ serve: 'dist' }), checkout);

    for (const path of [
      '/out.txt',
      '/env.txt',
      '/git/config',
      '/.env.local',
      '/%2eenv.local',
      '/..%2fsource.txt',
      '/../source.txt',
      '/a%00',
    ]) {
      expect(await ask(site, path), path).toEqual([404, 'Not found']);
    }
    expect(await ask(site, '/lib.js')).toEqual([200, 'lib']);
    expect(await ask(site, '/.well-known/security.txt')).toEqual([200, 'contact']);
  });

  test('answers routes with the fallback, but not missing scripts', async () => {
    await using site = await hostSite(runWith({ serve: '.', fallback: 'app.html' }), checkoutOf({ 'app.html': 'app' }));
    expect(await ask(site, '/users/j.doe', { accept: 'text/html' })).toEqual([200, 'app']);
    expect((await ask(site, '/main.js', { accept: '*/*' }))[0]).toBe(404);
  });

  test.each([
    [{ serve: 'dist' }, 'unmeasurable', /no folder dist.*`build`/],
    [{ serve: '.', fallback: 'app.html' }, 'unmeasurable', /no file app\.html/],
    [{ serve: '.', login: 'login.js' }, 'bad-config', /login\.js, which is not in the starting commit/],
  ])('%j is refused with the cause', async (config, code, message) => {
    const serving = hostSite(runWith(config), checkoutOf({ 'login.js': '' }));
    await expect(serving).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

test('pages are paths on the site', () => {
  const pagesOf = (pages) => runWith({ serve: '.', pages }).config.fitness.lighthouse.pages;
  expect(pagesOf(['a.html', './a.html', '/a.html', '#/b', '@host'])).toEqual(['/a.html', '/#/b', '/@host']);
  for (const page of ['https://example.com/', '//example.com']) expect(() => pagesOf(page)).toThrow(/path on the site/);
});

test.each([
  ['/docs', '/docs/', false],
  ['/index.html', '/', false],
  ['/a.html', '/a?lang=en#/all', false],
  ['/#/login', '/#/login', false],
  ['/', '/#/login', true],
  ['/', '/en/', true],
  ['/a', 'https://sso.example/a', true],
])('going from %s to %s is refused: %s', (page, reached, refused) => {
  const origin = 'http://127.0.0.1:1';
  expect(redirectFailure(page, origin + page, new URL(reached, origin).href) !== undefined).toBe(refused);
});

describe('a script', () => {
  test.each([
    ['a.js', '\uFEFFexport default (page, { origin }) => page.push(origin)\r\n'],
    ['a.js', 'module.exports = async (page, { origin }) => page.push(origin)'],
  ])('%s runs as %j', async (path, source) => {
    const page = [];
    await runScript({ path, source }, page, 'origin');
    expect(page).toEqual(['origin']);
  });

  test('must export a function, and finish', async () => {
    const run = (source) => runScript({ path: 'a.js', source }, {}, '', 50);
    await expect(run('export const a = 1')).rejects.toMatchObject({ code: 'bad-config' });
    await expect(run('export default () => new Promise(() => {})')).rejects.toThrow(/did not finish/);
  });
});

describe('the fingerprint', () => {
  const { fingerprint } = createLighthouse();
  const files = { 'site/index.html': 'a', 'shared/logo.svg': 'a', 'README.md': 'a' };

  async function differs(edits, keys = {}) {
    const run = runWith({ serve: 'site' }, { changed: Object.keys(edits), ...keys });
    const builds = [checkoutOf(files, 'start'), checkoutOf({ ...files, ...edits })];
    for (const { dir } of builds) {
      symlinkSync('../shared', join(dir, 'site/shared'));
      symlinkSync('.', join(dir, 'site/loop'));
    }
    const [before, after] = await Promise.all(builds.map((build) => fingerprint(run, build)));
    return before !== after;
  }

  test.each([{}, { build: 'make', changed: [] }])('follows what is served, and nothing else (%j)', async (keys) => {
    expect(await differs({ 'README.md': 'b', 'site/.eslintrc': 'b' }, keys)).toBe(false);
    expect(await differs({ 'site/index.html': 'b' }, keys)).toBe(true);
    expect(await differs({ 'site/new.css': '' }, keys)).toBe(true);
    expect(await differs({ 'shared/logo.svg': 'b' }, keys)).toBe(true);
    expect(await differs({ 'vercel.json': '{}' }, keys)).toBe(true);
  });

  test('of a server cannot be known', async () => {
    expect(await fingerprint(runWith({ start: 'serve' }), checkoutOf(files))).toBeUndefined();
  });
});
