import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer, request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { BehaviourConfig } from '../../../config/behaviour.ts';
import { ConfinementConfig } from '../../../config/confinement.ts';
import { FitnessConfig } from '../../../config/fitness.ts';
import { createConfinement } from '../../../platform/confinement/index.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { trustInNode } from '../../../targets/site/host/certificate.ts';
import { folder } from '../../support/files.ts';

export const html = (body, head = '') =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Page</title>${head}<body>${body}</body></html>`;

export function checkoutOf(files, commit = 'candidate') {
  const root = folder(files);
  return { commit, root, dir: root, readable: [] };
}

/** The parts of a run that serving and sampling use. `committed` is the starting commit's content. */
export function runWith(lighthouse, { committed = {}, changed = [], secrets = [], endpoints = [], ...keys } = {}) {
  const config = {
    fitness: FitnessConfig.parse({ lighthouse }),
    confinement: ConfinementConfig.parse({ endpoints }),
    behaviour: BehaviourConfig.parse({}),
    ...keys,
  };
  return {
    config,
    start: 'start',
    store: folderStore(folder()),
    key: (...parts) => parts.join('/'),
    confinement: createConfinement({ config: config.confinement, hidden: [], secrets, tempRoot: folder() }),
    readFile: async (commit, path) =>
      commit === 'start' && committed[path] ? Buffer.from(committed[path]) : undefined,
    changedPaths: async (_from, to) => (to === 'start' ? [] : changed),
  };
}

/** Unlike `fetch`, this sends the path as it is written, and leaves the answer as it came. */
export async function ask({ site }, path, headers = {}, options = {}) {
  const [response] = await once(request(site.origin, { path, headers, ca: site.cert, ...options }).end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

/** Another host, on loopback. `asked` has each request's method and path. */
export async function otherHost(
  answer = (_request, response) => response.end('window.loaded = true'),
  tls = undefined,
) {
  const asked = [];
  const server = (tls ? createTlsServer : createServer)({ ...tls }, (request, response) => {
    asked.push(`${request.method} ${request.url}`);
    response.setHeader('access-control-allow-origin', request.headers.origin ?? '*');
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return { origin, asked, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

/** Another host with TLS, under a certificate that this process does or does not trust. */
export async function secureHost({ trusted }) {
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
  const name = [{ name: 'commonName', value: `trusted: ${trusted}` }];
  const { private: key, cert } = await generate(name, { keyType: 'ec', algorithm: 'sha256', extensions });
  if (trusted) trustInNode(cert);
  return otherHost(undefined, { key, cert });
}

/** Text that compresses to this many bytes, and no further. */
export const noise = (bytes) => randomBytes(bytes).toString('hex');
