import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ConfinementConfig } from '../../../config/confinement.ts';
import { createConfinement } from '../../../platform/confinement/index.ts';
import { folder, writeFiles } from '../../support/files.ts';

/** A confinement whose checkout lies in a pawl home of its own, beside a store and another checkout. */
export function confined({ config = {}, hidden = [], secrets = [], files = {}, pawlHome = folder() } = {}) {
  writeFiles(pawlHome, { 'store/report.json': 'planted', 'other/file': 'planted' });
  const root = writeFiles(join(pawlHome, 'checkout'), { 'file.txt': 'mine', ...files });
  const tempRoot = join(pawlHome, 'tmp');
  const confinement = createConfinement({
    config: ConfinementConfig.parse(config),
    hidden: [pawlHome, ...hidden],
    secrets,
    tempRoot,
  });
  const checkout = { root, dir: root, readable: [] };
  const step = (command, more = {}) => ({ kind: 'build', command, checkout, timeoutMs: 120_000, ...more });
  const run = (command, more) => confinement.run(step(command, more));
  const output = async (command, more) => (await run(command, more)).stdout.trim();
  return { confinement, pawlHome, root, tempRoot, checkout, step, run, output };
}

/** A server on loopback that counts its connections. */
export async function mock(handle = (_request, response) => response.end('mock')) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const seen = { server, port, url: `http://127.0.0.1:${port}`, connections: 0 };
  server.on('connection', () => seen.connections++);
  return seen;
}

/** A script that asks for a URL directly, through the step's proxy and through its tunnel, and prints a line for each. */
export const PROBE = `
const { request } = require('node:http');
const url = new URL(process.argv[2]);
const proxy = process.env.HTTP_PROXY;
const ask = (to, options) => new Promise((done) => {
  if (!to) return done('no proxy');
  request(to, { agent: false, ...options })
    .on('response', (response) => done(response.resume().statusCode))
    .on('connect', (response, socket) => (socket.destroy(), done(response.statusCode)))
    .on('error', (error) => done(error.code))
    .end();
});
Promise.all([ask(url), ask(proxy, { path: url.href }), ask(proxy, { method: 'CONNECT', path: url.host })])
  .then((results) => console.log(results.join()));
`;

/** Addresses for documentation, which count as public, and need no name to be resolved. */
export const PUBLIC = ['http://198.51.100.11', 'http://198.51.100.12', 'http://198.51.100.13'];

/** A user's proxy that answers for every host itself. With `env`, pawl is online and sends nothing anywhere else. */
export async function internet() {
  const asked = [];
  const { url } = await mock((request, response) => {
    asked.push(new URL(request.url).origin);
    response.end();
  });
  const proxies = { http_proxy: url, https_proxy: url, no_proxy: '127.0.0.1,localhost' };
  return { asked, env: { ...proxies, PAWL_OFFLINE: '0' } };
}

/** A script that asks the step's proxy for each URL in turn, prints each status, and fails if the last is not 200. */
export const GET = `
(async () => {
  for (const path of process.argv.slice(2)) {
    const asking = require('node:http').get(process.env.HTTP_PROXY, { path, agent: false });
    const [response] = await require('node:events').once(asking, 'response');
    console.log(String(response.resume().statusCode));
    process.exitCode = response.statusCode === 200 ? 0 : 1;
  }
})();
`;
