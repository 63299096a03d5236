import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { firstLine } from '../../../domain/text.ts';
import { targetOf } from '../../../platform/confinement/addresses.ts';
import { listenOnLoopback } from '../../../platform/confinement/sockets.ts';
import type { Run } from '../../../platform/runs/run.ts';
import type { Certificate } from '../host/certificate.ts';
import { joinWebSocket } from '../host/forward.ts';
import { answering, createFront, urlOf } from '../host/front.ts';
import type { Link } from '../host/link.ts';
import type { Answerer } from '../host/messages.ts';
import { acknowledge, isBeacon, isRead } from './beacons.ts';
import { askLive, causeOf, connectLive } from './live.ts';
import { openRecording } from './recording.ts';

const MOST_CAUSES = 5;

interface Options {
  /** Whether the pages are the starting commit's. Only they can make a host known. */
  isStart: boolean;
  /** Whether a page may change data on its backends. It may as it loads, but not when pawl uses its controls. */
  writes(): boolean;
  certificate: Certificate;
  link: Link;
}

/** The rest of the web as one build's pages see it: a proxy that answers for every other host. */
export async function openOutside(run: Pick<Run, 'config' | 'store' | 'key'>, options: Options) {
  const { isStart, writes, certificate, link } = options;
  const backends = (run.config.fitness.lighthouse?.backends ?? []).map((address) => new URL(address));
  const endpoints = [...run.config.confinement.endpoints, ...backends.map(String)].map(targetOf);
  const access = { outside: true, endpoints };
  const recording = await openRecording(run, access);
  const isBackend = (url: URL) => backends.some(({ host }) => host === url.host);
  const loginPath = `/${randomUUID()}`;
  const refused = new Set<string>();
  const causes = new Set<string>();
  const note = (cause: string) => causes.size < MOST_CAUSES && causes.add(cause);
  let signingIn = false;

  const answer: Answerer = async (ask) => {
    const { url, method, headers } = ask;
    if (isBackend(url)) return isRead(ask) || signingIn || writes() ? askLive(ask, access) : acknowledge(ask);
    if (method === 'OPTIONS' || isBeacon(ask)) return acknowledge(ask);
    const isFile = isRead(ask) && !/^(document|iframe|empty)$/.test(headers['sec-fetch-dest'] ?? 'empty');
    const isLogin = signingIn && !isFile;
    if (!isRead(ask) && !isLogin) {
      note(
        `A ${method} to ${url.host} is not sent. If the page needs its answer, list ${url.origin} in fitness.lighthouse.backends.`,
      );
      return acknowledge(ask);
    }
    if (isStart) await recording.addHost(url);
    else if (!(await recording.hasHost(url))) {
      refused.add(url.host);
      throw new Error(`The starting commit does not use ${url.host}.`);
    }
    return isLogin ? askLive(ask, access) : recording.replay(ask);
  };

  async function upgrade(request: IncomingMessage, client: Duplex, head: Buffer) {
    const url = urlOf(request);
    if (url && isBackend(url))
      await joinWebSocket({ url, headers: request.headers }, client, head, connectLive(url, access));
    else client.destroy();
  }

  /** A browser is told only that a request failed. */
  function noteCause(error: Error): never {
    note(`A file of another host did not load: ${firstLine(causeOf(error), 300)}`);
    throw new Error(error.message);
  }

  const listener = answering((ask) => answer(ask).catch(noteCause), link);
  const secure = createFront({ https: true, http2: true }, certificate, listener).on('upgrade', upgrade);
  const proxy = createServer({ noDelay: true }, (request, response) => {
    if (!request.url?.startsWith(loginPath)) return listener(request, response);
    signingIn = request.method === 'PUT';
    response.end();
  });
  // No tunnel leads anywhere: TLS ends here. Only a WebSocket asks for one without TLS.
  proxy.on('upgrade', upgrade).on('connect', ({ url }: IncomingMessage, client: Duplex) => {
    client.on('error', () => client.destroy()).write('HTTP/1.1 200 Connection established\r\n\r\n');
    const isPlain = backends.some(({ origin }) => origin === URL.parse(`http://${url}`)?.origin);
    (isPlain ? proxy : secure).emit('connection', client);
  });
  const listening = await listenOnLoopback(proxy);
  return {
    ...listening,
    answer,
    refused,
    causes: () => [...causes],
    fetches: recording.fetches,
    loginSwitch: listening.origin + loginPath,
  };
}
