import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decode } from '../../../../targets/site/behaviour/pictures.ts';
import { folder } from '../../../support/files.ts';
import { openGate } from '../../../support/gate.ts';

const page = (body) => `<!doctype html><title>Page</title><body>${body}</body>`;
const site = (body, files = {}) => folder({ 'index.html': page(body), ...files });
const keys = (behaviour = {}, more = {}) => ({
  fitness: { lighthouse: { serve: '.' } },
  behaviour: { controls: 0, ...behaviour },
  ...more,
});
const serious = ({ findings }) => findings.filter(({ severity }) => severity !== 'noted');

test('passes a new viewport tag, against the stored recording and without the original', async () => {
  const body =
    '<style>@media (max-width: 500px) { aside { display: none } }</style><h1>News</h1><aside>Weather</aside>';
  const fitted = `<meta name="viewport" content="width=device-width">${body}`;
  const original = site(body);
  await using gate = await openGate(original, keys());

  expect(serious(await gate.check(site(fitted)))).toEqual([]);
  await rm(join(original, 'index.html'));
  expect(serious(await gate.check(site(`${fitted}<!-- again -->`)))).toEqual([]);
});

test('learns what the server or real chance varies, and still sees the rest go', async () => {
  const dice = '<p id="dice"></p><script>dice.textContent = crypto.randomUUID()</script>';
  await using gate = await openGate(site(`${dice}<p>Rules</p>`), keys());

  expect(serious(await gate.check(site(`${dice}<p>Rules</p>`)))).toEqual([]);
  expect(serious(await gate.check(site(dice)))[0].message).toContain('no longer visible: "Rules" (');
});

test("runs the starting commit's journey, whatever the candidate makes of it", async () => {
  const journey = `export default async (page, { origin }) => {
    await page.goto(origin);
    await page.click('button', { count: 2 });
    if ((await page.title()) !== '2') throw new Error('two clicks did not count two');
  }`;
  const counter = (step) => `<button onclick="document.title = (Number(document.title) || 0) + ${step}">Count</button>`;
  await using gate = await openGate(site(counter(1), { 'count.mjs': journey }), keys({ journeys: 'count.mjs' }));

  expect(serious(await gate.check(site(counter(0), { 'count.mjs': 'export default () => {}' })))).toMatchObject([
    {
      severity: 'broken',
      kind: 'journey',
      page: 'count.mjs',
      message: 'The journey fails: two clicks did not count two',
    },
  ]);
});

test('goes on to the last control of a light page, and misses neither a value nor code that shows nothing', async () => {
  const form = (quiet, more) =>
    site(`<button onclick="alert(1)">One</button> <button onclick="alert(2)">Two</button>
      <button onclick="${quiet}">Quiet</button> <button onclick="${more}">More</button> <input id="amount" value="1" disabled>`);
  await using gate = await openGate(form('console.info(1)', 'amount.value++'), keys({ controls: 1 }));

  expect(serious(await gate.check(form('', 'amount.value')))).toMatchObject([
    { severity: 'broken', message: expect.stringContaining('"More" (button) no longer: changes the value of a field') },
    { severity: 'unverified', message: expect.stringContaining('console.info') },
  ]);
});

test('sends no request that changes data on another host', async () => {
  const received = [];
  await using other = createServer((request, response) => {
    received.push(request.method);
    response.writeHead(204, { 'access-control-allow-origin': '*' }).end();
  });
  await once(other.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${other.address().port}/`;
  const shop = site(
    `<form method="post" action="${url}"><button onclick="order()">Order</button></form><script>
      fetch('${url}');
      new Worker('worker.js');
      function order() {
        navigator.sendBeacon('${url}', 'ordered');
        for (const method of ['POST', 'DELETE']) fetch('${url}', { method }).catch(() => {});
      }
    </script>`,
    { 'worker.js': `fetch('${url}', { method: 'POST' }).catch(() => {})` },
  );
  await using gate = await openGate(shop, keys({ controls: 1 }, { confinement: { endpoints: [url] } }));

  expect((await gate.check(shop)).verdict).toBe('passed');
  expect(new Set(received)).toEqual(new Set(['GET']));
});

test('holds a deletion against each candidate that has it, however many had it before', async () => {
  const styled = (css) => site(`<style>${css}</style><p>Text</p>`);
  await using gate = await openGate(styled('.a { top: 0 } p { margin: 0 }'), keys());
  const best = styled('p { margin: 0 }');

  expect((await gate.check(best)).verdict).toBe('unverified');
  expect((await gate.check(styled('p{margin:0}'))).verdict).toBe('unverified');
});

test('does not pass a page that outgrows what a visit records', async () => {
  await using gate = await openGate(site('Text'), keys());

  expect(serious(await gate.check(site(`Text${'<script>0</script>'.repeat(500)}`)))).toMatchObject([
    { severity: 'unverified', kind: 'bounds', message: 'Only the first 500 scripts of / were compared' },
  ]);
});

test('calls a page that has gone broken, and stops when it is cancelled', async () => {
  await using gate = await openGate(site('Text'), keys());

  expect(serious(await gate.check(folder()))).toMatchObject([
    { severity: 'broken', message: expect.stringContaining('status 404') },
  ]);
  const endless = site('<script>for (;;);</script>');
  await expect(gate.check(endless, { signal: AbortSignal.timeout(1500) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});

test('visits a started server signed in, and sees what it keeps from Lighthouse alone', async () => {
  const login = `export default (page) => page.browserContext().setCookie({ name: 'user', value: 'a', domain: 'localhost' })`;
  const served = (orders) =>
    folder({
      'login.mjs': login,
      'server.mjs': `(await import('node:http')).createServer(({ headers }, response) => {
        response.writeHead(headers.cookie ? 200 : 401, { 'content-type': 'text/html' }).end('<h1>Account</h1>' + (${orders}));
      }).listen(process.env.PORT)`,
    });
  const fitness = { lighthouse: { start: 'node server.mjs', login: 'login.mjs' } };
  await using gate = await openGate(served("'Orders'"), keys({}, { fitness }));

  expect(serious(await gate.check(served("/moto g/.test(headers['user-agent']) ? '' : 'Orders'")))).toMatchObject([
    { severity: 'broken', message: 'Text is no longer visible: "Orders" (seen under Lighthouse)' },
  ]);
});

test('follows no link into a new tab, and sees one that no longer opens', async () => {
  const link = '<a href="/help.html" target="_blank">Help</a>';
  const files = { 'help.html': page('Help') };
  await using gate = await openGate(site(link, files), keys({ controls: 1, otherPages: 0 }));

  expect(serious(await gate.check(site(link, files)))).toEqual([]);
  const dead = site(link.replace('<a', '<a onclick="return false"'), files);
  expect(serious(await gate.check(dead))[0].message).toContain('goes to /help.html');
});

test('leaves a credential that a page shows out of its pictures', async () => {
  const secret = 'sk-live-4f9a1c7e2b8d6035';
  const showing = (text) =>
    site(`<style>input { border: 0; width: 300px }</style><script>var Text = 'a name of its own'</script>
      <p>${text}</p><input value="${text}"><input placeholder="${text}"><svg><text y="20">${text}</text></svg>
      <div><template shadowrootmode="open">${text}<p>${text}</p></template></div>`);
  async function isBlank(text) {
    await using gate = await openGate(showing(text), keys(), [secret]);
    const [{ before, after }] = (await gate.check(showing(text))).screenshots;
    const pictures = await Promise.all([before, after].map(async (key) => decode(await gate.run.store.get(key))));
    return pictures.map(({ data }) => data.every((grey) => grey === 255));
  }
  expect(await isBlank(secret)).toEqual([true, true]);
  expect(await isBlank('Nothing secret')).toEqual([false, false]);
});
