import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';

/** A webhook on loopback. `answer` gives the status for a request. */
export async function mockWebhook(answer = (_request) => 200) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    response.writeHead(answer(request), { location: '/elsewhere' }).end(`No such hook: ${incoming.url}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    requests,
    /** What it was told of a run. */
    newsOf: (id) => requests.map(({ body }) => JSON.parse(body)).filter(({ run }) => run === id),
    origin: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/** The engine behind Lighthouse's accessibility score. */
const AXE = readFileSync(createRequire(import.meta.resolve('lighthouse')).resolve('axe-core/axe.min.js'), 'utf8');

/** What is inaccessible or too wide on a page, on a light phone and a dark desktop. */
export async function flawsOf(page) {
  const flaws = [];
  await page.evaluate(AXE);
  for (const [width, scheme] of [
    [360, 'light'],
    [1200, 'dark'],
  ]) {
    await page.setViewport({ width, height: 800 });
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
    flaws.push(...violations.map(({ id, nodes }) => `${scheme}: ${id}: ${nodes[0].html}`));
    if ((await page.evaluate('document.documentElement.scrollWidth')) > width) flaws.push(`wider than ${width}`);
  }
  return flaws;
}

export const HOSTILE = `"><img src=x onerror=alert(1)><b id=injected>'</pre></title></script>`;
