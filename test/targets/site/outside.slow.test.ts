import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../../../platform/browser/launch.ts';
import { ownCertificate, trustFlag } from '../../../targets/site/host/certificate.ts';
import { hostSite } from '../../../targets/site/host/index.ts';
import { isBeacon } from '../../../targets/site/outside/beacons.ts';
import { steadyAddress } from '../../../targets/site/outside/recording.ts';
import { openTab } from '../../../targets/site/tab.ts';
import { checkoutOf, html, otherHost, runWith, secureHost } from './support.ts';

const { cert } = await ownCertificate();
const browser = await launchBrowser([trustFlag(cert)]);
afterAll(() => browser.close());

/** Loads a page, and gives what its `window.result` resolves to. */
async function visit(run, commit, body, { writes = true } = {}) {
  await using hosted = await hostSite(run, checkoutOf({ 'index.html': html(body) }, commit));
  hosted.prepare({ paced: false, writes });
  await using tab = await openTab(browser, hosted.site);
  await tab.page.goto(hosted.site.origin, { waitUntil: 'networkidle0' });
  return await tab.page.evaluate(() => window.result);
}

const read = (url, init = {}) => `fetch('${url}', ${JSON.stringify(init)}).then((r) => r.text(), () => 'failed')`;

test("another host's file is fetched once in a run, no beacon is sent, and a candidate reaches no new host", async () => {
  using known = await otherHost();
  using unknown = await otherHost();
  const run = runWith({ serve: '.' }, { endpoints: [known.origin, unknown.origin] });
  const page = `<script src="${known.origin}/lib.js"></script><script>
    navigator.sendBeacon('${known.origin}/events', 'visit');
    new Image().src = '${known.origin}/collect?visit=' + Math.random();
    fetch('${known.origin}/events', { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' });
    result = fetch('${known.origin}/data?_=' + Date.now()).then(({ status }) => [window.loaded, status]);
  </script>`;

  for (const commit of ['start', 'start', 'candidate']) expect(await visit(run, commit, page)).toEqual([true, 200]);
  expect(known.asked).toEqual(['GET /lib.js', expect.stringContaining('GET /data')]);

  const both = `<script>result = Promise.all([${read(`${known.origin}/new`)}, ${read(unknown.origin)}])</script>`;
  expect(await visit(run, 'candidate', both)).toEqual(['window.loaded = true', 'failed']);
  expect(unknown.asked).toEqual([]);
});

test('a query by POST is replayed, a mutation is not sent, and an unknown counter is called once', async () => {
  using api = await otherHost((request, response) => response.end(request.method === 'POST' ? 'rows' : ''));
  const run = runWith({ serve: '.' }, { endpoints: [api.origin] });
  const post = (query) => read(`${api.origin}/api`, { method: 'POST', body: JSON.stringify({ query }) });
  const page = `<script>new Image().src = '${api.origin}/x?visit=' + crypto.randomUUID();
    result = Promise.all([${post('{ items }')}, ${post('mutation { buy }')}])</script>`;

  for (const _ of [1, 2]) expect(await visit(run, 'start', page)).toEqual(['rows', '']);
  expect(api.asked.map((line) => line.replace(/\?.*/, '')).sort()).toEqual(['GET /x', 'POST /api']);
});

test('a backend is asked each time, and written to only while a page loads for a sample', async () => {
  using backend = await otherHost((_request, response) => response.end('rows'));
  const run = runWith({ serve: '.', backends: backend.origin });
  const page = `<script>result = ${read(`${backend.origin}/orders`, { method: 'POST' })}</script>`;

  for (const _ of [1, 2]) expect(await visit(run, 'candidate', page)).toBe('rows');
  expect(await visit(run, 'candidate', page, { writes: false })).toBe('');
  expect(backend.asked).toEqual(['POST /orders', 'POST /orders']);
});

test('a login may post to another host, and the page after it may not', async () => {
  using accounts = await otherHost();
  const post = (path) => read(`${accounts.origin}/${path}`, { method: 'POST' });
  const login = `export default async (page, { origin }) => {
    if (!(await fetch(origin)).ok) throw new Error('Node cannot reach the site');
    await page.goto(origin + '/?login');
    await page.evaluate(() => window.result);
  }`;
  const run = runWith(
    { serve: '.', login: 'login.js' },
    { committed: { 'login.js': login }, endpoints: [accounts.origin] },
  );
  await visit(run, 'start', `<script>result = location.search ? ${post('session')} : ${post('later')}</script>`);
  expect(accounts.asked).toEqual(['POST /session']);
});

test('a host with a valid certificate is replayed over TLS, and neither pawl nor its browser accepts any other', async () => {
  using valid = await secureHost({ trusted: true });
  using forged = await secureHost({ trusted: false });
  const run = runWith({ serve: '.' }, { endpoints: [valid.origin, forged.origin] });
  const page = `<script>result = Promise.all([${read(valid.origin)}, ${read(forged.origin)}])</script>`;

  expect(await visit(run, 'start', page)).toEqual(['window.loaded = true', 'failed']);
  await expect((await browser.newPage()).goto(forged.origin)).rejects.toThrow('ERR_CERT_AUTHORITY_INVALID');
  expect(forged.asked).toEqual([]);
});

test.each([
  ['https://www.google-analytics.com/g/x?v=2', 'empty', true],
  ['https://stats.example/matomo.php?idsite=1', 'image', true],
  ['https://stats.example/p.gif?page=https%3A%2F%2Flocalhost%3A1%2F', 'image', true],
  ['https://ads.example/pagead/viewthroughconversion/1/?r=2', 'script', true],
  ['https://www.googletagmanager.com/gtag/js?id=1', 'script', false],
  ['https://images.example/photo?w=400', 'image', false],
  ['https://api.example/items?page=2', 'empty', false],
])('%s as %s is a beacon: %s', (url, destination, expected) => {
  const headers = { 'sec-fetch-dest': destination, 'sec-fetch-mode': 'cors' };
  expect(isBeacon({ url: new URL(url), headers })).toBe(expected);
});

test('an address is known again without its time or random number, but not without an id', () => {
  const steady = (query) => steadyAddress(new URL(`https://a.example/x?${query}`));
  expect(steady(`t=${Date.now()}&r=0.123456789`)).toBe(steady(`t=${Date.now() - 5000}&r=0.987654321`));
  expect(steady('id=1234567890123')).not.toBe(steady('id=1234567890124'));
});
