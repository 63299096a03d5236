import { once } from 'node:events';
import { createServer } from 'node:http';
import sharp from 'sharp';
import { afterAll, describe, expect, test } from 'vitest';
import { Audit } from '../../../../domain/audits.ts';
import { LastingFailure } from '../../../../domain/reasons.ts';
import { createLighthouse } from '../../../../targets/site/lighthouse/index.ts';
import { checkoutOf, html, runWith } from '../support.ts';

const lighthouse = createLighthouse();
afterAll(() => lighthouse.close());

async function sample(files, { depth = 'fast', site = {}, ...options } = {}) {
  const run = runWith(site.start ? site : { serve: '.', ...site }, options);
  await using side = await lighthouse.open(run, checkoutOf(files), new AbortController().signal);
  return await side.sample(run.config.fitness.lighthouse.pages[0], depth);
}

const refusal = (pattern) => ({ code: 'unmeasurable', message: expect.stringMatching(pattern) });

describe('a sample', () => {
  test('a full one has all scores, the failing audits and a report; a fast one has the same bytes', async () => {
    const noise = { type: 'gaussian', mean: 128, sigma: 30 };
    const files = {
      'index.html': html(
        '<img src="hero.png" style="width:100%"><button id="hunter2-token"></button><script src="gone.js"></script>',
        '<link rel="stylesheet" href="site.css">',
      ),
      'site.css': `body{margin:0}${'.unused{color:red}'.repeat(2000)}`,
      'hero.png': await sharp({ create: { width: 1200, height: 600, channels: 3, background: 'grey', noise } })
        .png()
        .toBuffer(),
    };
    const run = runWith({ serve: '.' }, { secrets: ['hunter2-token'] });
    await using side = await lighthouse.open(run, checkoutOf(files), new AbortController().signal);
    const fast = await side.sample('/', 'fast');
    const full = await side.sample('/', 'full');

    const metrics = ['performance', 'fcpMs', 'lcpMs', 'tbtMs', 'cls', 'speedIndexMs', 'bytes'];
    expect(Object.keys(fast.values)).toEqual(metrics);
    expect(Object.keys(full.values).sort()).toEqual([...metrics, 'accessibility', 'best-practices', 'seo'].sort());
    expect(full.values.accessibility).toBeLessThan(100);
    expect(fast.values.bytes).toBeGreaterThan(files['hero.png'].length);
    // HTTP/2 packs each header against earlier ones, such as the date.
    expect(Math.abs(fast.values.bytes - full.values.bytes)).toBeLessThan(200);
    expect(fast.warnings).toEqual(['/ names files that are missing: /gone.js.']);

    const audits = Object.fromEntries(full.audits.map((audit) => [audit.id, Audit.parse(audit)]));
    expect(audits['render-blocking-insight'].items).toMatchObject([{ url: '/site.css' }]);
    expect(audits['lcp-breakdown-insight'].items).toMatchObject([{ snippet: expect.stringContaining('hero.png') }]);
    expect(audits['image-delivery-insight'].items).toMatchObject([
      { url: '/hero.png', note: expect.stringMatching(/1200x600/) },
    ]);
    // As in a browser that has never seen the site, although this is its second sample.
    expect(audits['errors-in-console'].items.map(({ url }) => url)).toContain('/favicon.ico');
    expect(audits['button-name'].category).toBe('accessibility');
    expect(Object.keys(audits)).not.toContain('cache-insight');
    expect(Object.keys(audits)).not.toContain('document-latency-insight');
    expect(full.report).toMatch(/^<!--.*<!doctype html>/is);
    expect(JSON.stringify(full)).not.toContain('hunter2-token');
  });

  test('sees work that a page puts off until after its load, and a shift that Chrome takes for the answer to an input', async () => {
    // A count, since blocking time is the thread's own. After the first paint, since nothing counts before that.
    const late = `Promise.all([
      new Promise((loaded) => addEventListener('load', loaded)),
      new Promise((painted) => new PerformanceObserver(painted).observe({ type: 'largest-contentful-paint', buffered: true })),
    ]).then(() => setTimeout(() => {
      for (let turn = 0; turn < 3e8; turn++) window.sum = turn;
      document.querySelector('meta[name=viewport]').content = 'width=420';
      document.body.style.paddingTop = '400px';
    }, 700))`;
    const { values } = await sample({ 'index.html': html(`<p>${'Words. '.repeat(300)}</p><script>${late}</script>`) });
    expect(values.tbtMs).toBeGreaterThan(200);
    expect(values.cls).toBeGreaterThan(0.1);
  });

  test('cannot reach another server on this machine', async () => {
    let connections = 0;
    await using server = createServer((_, response) => response.end()).on('connection', () => connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    const tries = ['127.0.0.1', 'localhost'].map(
      (host) => `<img src="http://${host}:${port}/a.png"><iframe src="http://${host}:${port}/"></iframe><script>
        fetch('http://${host}:${port}/', { method: 'POST', mode: 'no-cors' }).catch(() => {});
        new WebSocket('ws://${host}:${port}/');
      </script>`,
    );
    const { warnings } = await sample({ 'index.html': html(`<h1>Hello</h1>${tries.join('')}`) });
    expect(warnings.join()).toContain(`did not load from: 127.0.0.1:${port}, localhost:${port}`);
    expect(connections).toBe(0);
  });

  test('of a route with no file needs the history fallback, here on a desktop', async () => {
    const app = html("<h1>App</h1><script>if (innerWidth > 1000) document.write('<img src=/wide.png>')</script>");
    const site = { pages: ['/users/7'], device: 'desktop' };
    const missing = await sample({ 'index.html': app }, { site }).catch((error) => error);
    expect(missing).toMatchObject(refusal(/\/users\/7 .* 404.*fallback/));
    expect(missing).toBeInstanceOf(LastingFailure);
    const { warnings } = await sample({ 'index.html': app }, { site: { ...site, fallback: 'index.html' } });
    expect(warnings).toEqual(['/users/7 names files that are missing: /wide.png.']);
  });
});

describe('the response to input', () => {
  // A response is timed by the clock, so load only adds to it. The clock may tick just after the first look at it.
  const slow = '<button onclick="for (const end = Date.now() + 401; Date.now() < end; );">Slow</button>';

  test('is timed past controls that open a tab, go back, or hide the rest of a page that asks before it is left', async () => {
    const body = `<form target="_blank"><button id="a">Join</button></form>
      <button id="b" onclick="history.back()">Back</button>
      <button id="c" onclick="document.body.hidden = true">Hide</button> ${slow}
      <script>onbeforeunload = (event) => event.preventDefault()</script>`;
    const { values } = await sample({ 'index.html': html(body) }, { depth: 'input' });
    expect(values.inpMs).toBeGreaterThanOrEqual(400);
  });

  test('is timed behind a consent dialog that comes after many controls', async () => {
    const others = Array.from({ length: 16 }, (_, index) => `<button class="kind${index}">Other</button>`).join('');
    const dialog =
      '<div style="position:fixed;inset:0"><button onclick="this.parentNode.remove()">Agree</button></div>';
    const { values } = await sample({ 'index.html': html(slow + others + dialog) }, { depth: 'input' });
    expect(values.inpMs).toBeGreaterThanOrEqual(400);
  });
});

test('with no behaviour gate to say so, a page that lacks the files of a new host gets no score', async () => {
  const files = { 'index.html': html('<h1>Hi</h1><script src="https://cdn.example/app.js"></script>') };
  await expect(sample(files, { behaviour: { enabled: false } })).rejects.toMatchObject(refusal(/cdn\.example/));
});

describe('a site with a login', () => {
  const server = `require('http').createServer(({ url, headers }, response) => {
    if (url === '/' && headers.cookie !== 'user=1') return response.writeHead(302, { location: '/login' }).end();
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(url === '/login' ? '<button onclick="document.cookie=\\\`user=1\\\`">Sign in</button>' : '<h1>Inside</h1>');
  }).listen(process.env.PORT)`;
  const site = { start: 'node server.cjs' };

  test('is refused where it redirects', async () => {
    await expect(sample({ 'server.cjs': server }, { site })).rejects.toMatchObject(
      refusal(/redirects to \/login\. .*fitness\.lighthouse\.login/),
    );
  });

  test('is refused where a script rewrites the address', async () => {
    const files = { 'index.html': html("<h1>Sign in</h1><script>history.replaceState(0, '', '/login')</script>") };
    await expect(sample(files)).rejects.toMatchObject(refusal(/redirects to \/login/));
  });

  test("is measured after the starting commit's script, not the candidate's", async () => {
    const login = `export default async (page, { origin }) => {
      await page.goto(origin + '/login');
      await page.click('button');
    }`;
    const files = { 'server.cjs': server, 'login.js': 'throw new Error("the candidate\'s script ran")' };
    const { values } = await sample(files, { site: { ...site, login: 'login.js' }, committed: { 'login.js': login } });
    expect(values.performance).toBeGreaterThan(0);
  });
});

describe('a page that gives no score', () => {
  const canvas = "<canvas id=c></canvas><script>c.getContext('2d').fillRect(0, 0, 99, 99)</script>";
  const fade = '<style>@keyframes in{to{opacity:1}} h1{opacity:0;animation:in .5s .2s forwards}</style><h1>Hi</h1>';

  test.each([
    ['only a canvas', canvas, /only a canvas.*NO_LCP/],
    ['a fade-in from opacity 0', fade, /fades in from opacity 0.*NO_[FL]CP/],
    ['an endless script', '<h1>Hello</h1><script>for (;;);</script>', /endless script.*PAGE_HUNG/],
  ])('%s gets a named error', async (_, body, message) => {
    await expect(sample({ 'index.html': html(body) })).rejects.toMatchObject(refusal(message));
  });

  test('leaves the next sample unharmed', async () => {
    expect((await sample({ 'index.html': html('<h1>Hello</h1>') })).values.cls).toBe(0);
  });
});
