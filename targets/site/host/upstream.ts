import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { type Duplex, Readable } from 'node:stream';
import type { HostConfig } from '../../../config/lighthouse.ts';
import { connectTo } from '../../../platform/confinement/sockets.ts';
import { forward, joinWebSocket } from './forward.ts';
import { type Answerer, withoutHeaders } from './messages.ts';

const TEXT = /^text\/|[/+](json|xml|javascript)\b/i;

function mapHeaders(headers: IncomingHttpHeaders, change: (value: string) => string): IncomingHttpHeaders {
  const changed = (value: string | string[] = '') => (Array.isArray(value) ? value.map(change) : change(value));
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, changed(value)]));
}

/** Replaces ASCII words in a stream. Only an end that could begin one of them waits for the next chunk. */
export async function* replacing(chunks: AsyncIterable<Buffer>, words: string[], replace: (text: string) => string) {
  const beginnings = words.flatMap((word) => [...word].map((_, length) => word.slice(0, length + 1)));
  let pending = '';
  for await (const chunk of chunks) {
    const text = pending + chunk.toString('latin1');
    const cut =
      text.length - Math.max(0, ...beginnings.filter((each) => text.endsWith(each)).map(({ length }) => length));
    pending = text.slice(cut);
    yield Buffer.from(replace(text.slice(0, cut)), 'latin1');
  }
  yield Buffer.from(replace(pending), 'latin1');
}

/**
 * A `start` server as the origin behind the front. It is asked under its own address, and where it names that address,
 * as in a redirect or a link, the browser is told the front's.
 */
export function upstreamAt(origin: string, { compression }: HostConfig) {
  const { port } = new URL(origin);
  const connect = () => connectTo(['127.0.0.1'], Number(port));
  // Also as JSON escapes it, and without a scheme.
  const ownNames = ['http://', 'http:\\/\\/', '//'].flatMap((start) =>
    ['localhost', '127.0.0.1'].map((name) => `${start}${name}:${port}`),
  );
  const ownName = new RegExp(String.raw`(http:)?(//|\\/\\/)(?:localhost|127\.0\.0\.1):${port}(?!\d)`, 'g');
  const inward = (headers: IncomingHttpHeaders, front: string) =>
    mapHeaders(headers, (value) => value.replaceAll(front, origin));

  const answer: Answerer = async (ask) => {
    const { origin: front, protocol, host } = ask.url;
    const outward = (text: string) =>
      text.replace(ownName, (_, scheme, slashes) => `${scheme ? protocol : ''}${slashes}${host}`);
    // Without the front's compression, the server's own is what visitors get.
    const sent = compression === 'none' ? ask.headers : { ...ask.headers, 'accept-encoding': 'identity' };
    const url = new URL(origin + ask.url.pathname + ask.url.search);
    const { status, body, ...reply } = await forward({ ...ask, url, headers: inward(sent, front) }, await connect());
    const headers = mapHeaders(reply.headers, outward);
    if (!TEXT.test(headers['content-type'] ?? '') || headers['content-encoding'] || status === 206)
      return { status, headers, body };
    const rewritten = Readable.from(replacing(body, ownNames, outward)).once('close', () => body.destroy());
    return { status, headers: withoutHeaders(headers, /^content-length$/), body: rewritten };
  };

  async function upgrade({ url, headers }: IncomingMessage, client: Duplex, head: Buffer) {
    const ask = { url: new URL(origin + url), headers: inward(headers, headers.origin ?? origin) };
    await joinWebSocket(ask, client, head, connect());
  }

  return { answer, upgrade };
}
