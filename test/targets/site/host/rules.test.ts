import { once } from 'node:events';
import { connect } from 'node:http2';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { trustInNode } from '../../../../targets/site/host/certificate.ts';
import { hostSite } from '../../../../targets/site/host/index.ts';
import { createLink } from '../../../../targets/site/host/link.ts';
import { replacing } from '../../../../targets/site/host/upstream.ts';
import { ask, checkoutOf, otherHost, runWith } from '../support.ts';

const TEXT = 'Words. '.repeat(1000);
const ANY = { 'accept-encoding': 'gzip, deflate, br, zstd' };
const PAGES = { 'dist/index.html': 'home', 'dist/app.html': 'app', 'dist/a.js': 'script', 'dist/404.html': 'lost' };

const hostOf = (files, keys = {}) => hostSite(runWith({ serve: 'dist', ...keys }), checkoutOf({ ...PAGES, ...files }));

async function outcome(hosted, path, sent) {
  const { status, headers, body } = await ask(hosted, path, sent);
  return `${status} ${headers.location ?? body}`;
}

async function protocolOf({ site }) {
  const session = connect(site.origin, { ca: site.cert });
  const protocol = await once(session, 'connect').then(
    () => session.alpnProtocol,
    () => 'older',
  );
  session.destroy();
  return protocol;
}

describe('the host', () => {
  const files = { 'dist/a.css': TEXT, 'dist/a.svg': TEXT, 'dist/a.jpg': TEXT, 'dist/a.woff2': TEXT };

  test('speaks HTTP/2, and compresses text but not pictures or packed fonts', async () => {
    await using hosted = await hostOf(files);
    expect(await protocolOf(hosted)).toBe('h2');
    for (const path of ['/a.css', '/a.svg'])
      expect(String(brotliDecompressSync((await ask(hosted, path, ANY)).body))).toBe(TEXT);
    for (const path of ['/a.jpg', '/a.woff2']) expect(String((await ask(hosted, path, ANY)).body)).toBe(TEXT);
    expect(String((await ask(hosted, '/a.css')).body)).toBe(TEXT);
  });

  test('does less if the config says so', async () => {
    await using older = await hostOf(files, { host: { http2: false, compression: 'gzip' } });
    expect(await protocolOf(older)).toBe('older');
    expect(String(gunzipSync((await ask(older, '/a.css', ANY)).body))).toBe(TEXT);
    await using plain = await hostOf(files, { host: { https: false, compression: 'none' } });
    expect(plain.site.origin).toMatch(/^http:/);
    expect((await fetch(`${plain.site.origin}/a.css`)).headers.get('content-length')).toBe(String(TEXT.length));
  });
});

describe("Netlify's and Cloudflare's rules", () => {
  const redirects = `# Moved
/old/:year/*  /new/:splat/:year  302
/shop id=:id  /items/:id
/a.js         /app.html          200
/app          /index.html        200!
/members/*    /app.html          200  Role=member
https://other.example/*  /index.html  301!
/gone/*       /404.html          410
nonsense
/*            /app.html          200
`;
  const headers = `/*
  Content-Security-Policy: default-src 'self'
https://:project.pages.dev/*
  X-Robots-Tag: noindex
/a.js
  Cache-Control: no-store
`;

  test.each([
    ['clean', (text) => text],
    ['saved on Windows', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('are followed from files that are %s', async (_, save) => {
    const toml = save('[[headers]]\nfor = "/*"\n[headers.values]\nX-From = "toml"\n');
    await using hosted = await hostOf({
      'dist/_redirects': save(redirects),
      'dist/_headers': save(headers),
      'netlify.toml': toml,
    });
    const paths = ['/old/2020/a/b?x=1', '/shop?id=7', '/a.js', '/app/', '/gone/x', '/members/x', '/'];
    expect(await Promise.all(paths.map((path) => outcome(hosted, path)))).toEqual([
      '302 /new/a/b/2020?x=1',
      '301 /items/7',
      '200 script',
      '200 home',
      '410 lost',
      '200 app',
      '200 home',
    ]);
    const sent = (await ask(hosted, '/a.js')).headers;
    expect(sent).toMatchObject({
      'content-security-policy': "default-src 'self'",
      'cache-control': 'no-store',
      'x-from': 'toml',
    });
    expect(sent).not.toHaveProperty('x-robots-tag');
    expect(hosted.warnings()).toEqual([expect.stringContaining('line 9: nonsense')]);
  });

  test('can hand a path to another host, which is asked once', async () => {
    using api = await otherHost();
    const toml = `[[redirects]]\nfrom = "/api/*"\nto = "${api.origin}/v1/:splat"\nstatus = 200`;
    const run = runWith({ serve: '.' }, { endpoints: [api.origin] });
    await using hosted = await hostSite(run, checkoutOf({ 'netlify.toml': toml }, 'start'));
    for (const _ of [1, 2]) expect(await outcome(hosted, '/api/items')).toBe('200 window.loaded = true');
    expect(api.asked).toEqual(['GET /v1/items']);
  });
});

test("Vercel's rules are followed", async () => {
  const rules = {
    cleanUrls: true,
    redirects: [
      { source: '/blog/:slug', destination: '/posts/:slug', permanent: false },
      { source: '/', has: [{ type: 'cookie', key: 'user' }], destination: '/app' },
    ],
    headers: [{ source: '/(.*).js', headers: [{ key: 'X-Kind', value: 'script' }] }],
    rewrites: [{ source: '/((?!api/).*)', destination: '/app' }],
  };
  await using hosted = await hostOf({ 'vercel.json': `\uFEFF${JSON.stringify(rules)}` });
  const paths = ['/blog/one', '/app.html', '/a.js', '/users/7', '/api/x', '/'];
  expect(await Promise.all(paths.map((path) => outcome(hosted, path)))).toEqual([
    '307 /posts/one',
    '308 /app',
    '200 script',
    '200 app',
    '404 lost',
    '200 home',
  ]);
  expect(await outcome(hosted, '/', { cookie: 'a=1; user=2' })).toBe('308 /app');
  expect((await ask(hosted, '/a.js')).headers['x-kind']).toBe('script');
});

test.each([
  [{ trailingSlash: false }, { '/docs': '200 docs', '/docs/': '308 /docs' }],
  [
    { cleanUrls: true, trailingSlash: true },
    { '/app': '308 /app/', '/app/': '200 app' },
  ],
  [{ routes: [{ src: '/(.*)', dest: '/dist/$1' }] }, { '/': '200 home' }],
])("with Vercel's %j every page is still reached", async (rules, expected) => {
  await using hosted = await hostOf({ 'vercel.json': JSON.stringify(rules), 'dist/docs/index.html': 'docs' });
  for (const [path, answer] of Object.entries(expected)) expect(await outcome(hosted, path), path).toBe(answer);
});

test("a rewrite to a folder keeps the browser's address", async () => {
  await using hosted = await hostOf({ 'dist/_redirects': '/docs/* /docs 200', 'dist/docs/index.html': 'docs' });
  expect(await outcome(hosted, '/docs/a/b')).toBe('200 docs');
});

test.each([
  [{ 'vercel.json': '{"rewrites": [' }, /vercel\.json cannot be read/],
  [{ 'vercel.json': '{"rewrites": [{"source": "/(", "destination": "/"}]}' }, /vercel\.json cannot be read.*source/],
  [{ 'netlify.toml': '[[redirects' }, /netlify\.toml cannot be read/],
  [{ 'dist/_headers': ' '.repeat(3e6) }, /_headers is larger than 2 MB/],
])('rules that the host would refuse are refused, with the cause (%#)', async (files, message) => {
  await expect(hostOf(files)).rejects.toMatchObject({ code: 'unmeasurable', message: expect.stringMatching(message) });
});

test('a pattern that never finishes does not stop the process', async () => {
  await using hosted = await hostOf({ 'vercel.json': JSON.stringify({ routes: [{ src: '/(a+)+b', dest: '/' }] }) });
  expect(await outcome(hosted, `/${'a'.repeat(60)}`)).toMatch(/^500 .*too long/);
});

test('a started server is behind the same front, and sees only its own address', async () => {
  const server = `const self = 'http://localhost:' + process.env.PORT;
  require('http').createServer(({ url, headers }, response) => {
    if (url === '/away') return response.writeHead(302, { location: self + '/' }).end();
    const isOwn = headers.origin === self && 'http://' + headers.host === self;
    response.writeHead(200, { 'content-type': 'text/html' }).end(isOwn + ' ' + [self, self.slice(5), self.replaceAll('/', '\\\\/')] + '/a ${TEXT}');
  }).on('upgrade', ({ headers }, socket) => {
    const key = headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
    const accept = require('crypto').hash('sha1', key, 'base64');
    socket.on('error', () => {}).write('HTTP/1.1 101 OK\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\nSec-WebSocket-Accept: ' + accept + '\\r\\n\\r\\n');
    socket.write(Buffer.from([0x81, 2, 104, 105]));
  }).listen(process.env.PORT)`;
  await using hosted = await hostSite(
    runWith({ start: 'node server.cjs' }),
    checkoutOf({ 'server.cjs': server, 'vercel.json': '{"routes": [{"src": "/(.*)", "dest": "server.cjs"}]}' }),
  );
  const { origin, cert } = hosted.site;

  expect(await protocolOf(hosted)).toBe('h2');
  expect(await outcome(hosted, '/away')).toBe(`302 ${origin}/`);
  const { body } = await ask(hosted, '/', { ...ANY, origin });
  expect(String(brotliDecompressSync(body))).toBe(
    `true ${[origin, origin.slice(6), origin.replaceAll('/', '\\/')]}/a ${TEXT}`,
  );
  trustInNode(cert);
  const [{ data }] = await once(new WebSocket(origin), 'message');
  expect(data).toBe('hi');
});

test('an address is replaced wherever the chunks of a stream cut it', async () => {
  const word = 'http://localhost:80';
  const replace = (text) => text.replace(/http:\/\/localhost:80(?!\d)/g, 'X');
  const parts = fc.array(fc.constantFrom(word, 'http://', 'h', 'é', '1', '/'));
  const property = fc.asyncProperty(parts, fc.integer({ min: 1, max: 30 }), async (words, size) => {
    const bytes = Buffer.from(words.join(''));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const replaced = Buffer.concat(await Array.fromAsync(replacing(chunks, [word], replace)));
    expect(String(replaced)).toBe(replace(words.join('')));
  });
  await fc.assert(property, { seed: 1 });
});

test('on a paced line, a small picture ends with the large one beside it, and a script does not wait', async () => {
  const link = createLink();
  link.restart({ paced: true });
  const ended = [];
  let largeBytes = 0;
  async function receive(name, size, isPicture) {
    for await (const { length } of link.carry([Buffer.alloc(size)], { isPicture }))
      if (name === 'large') largeBytes += length;
    ended.push([name, largeBytes > 180_000]);
  }
  await Promise.all([receive('large', 200_000, true), receive('small', 100, true), receive('script', 100, false)]);
  expect(ended.toSorted()).toEqual([
    ['large', true],
    ['script', false],
    ['small', true],
  ]);
});
