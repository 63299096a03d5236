import { hash } from 'node:crypto';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { brotliCompress, constants, createBrotliCompress, createGzip, gzip } from 'node:zlib';
import type { HostConfig } from '../../../config/lighthouse.ts';
import { type Answer, type Ask, withoutHeaders } from './messages.ts';

/** Text, and the binary formats that have no compression of their own. */
const COMPRESSIBLE =
  /^text\/(?!event-stream)|[/+](json|xml|javascript|wasm)\b|^font\/(ttf|otf)|fontobject|image\/(x-icon|vnd\.microsoft\.icon)/i;
/** Below this, the format's own bytes outweigh the saving. */
const SMALLEST_BYTES = 256;

/** What a CDN can afford on each request. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } };

/** A stream is flushed as it comes, so that a page which a server sends in parts arrives in parts. */
const CODINGS = {
  br: {
    whole: (body: Buffer) => promisify(brotliCompress)(body, BROTLI),
    stream: () => createBrotliCompress({ ...BROTLI, flush: constants.BROTLI_OPERATION_FLUSH }),
  },
  gzip: {
    whole: (body: Buffer) => promisify(gzip)(body),
    stream: () => createGzip({ flush: constants.Z_SYNC_FLUSH }),
  },
};

const OFFERED = { brotli: ['br', 'gzip'], gzip: ['gzip'], none: [] } as const;

/** Compresses what hosts compress. It remembers whole bodies, so that it does not compete with a page for the CPU. */
export function createCompressor(compression: HostConfig['compression']) {
  const known = new Map<string, Promise<Buffer>>();

  return async (ask: Ask, answer: Answer): Promise<Answer> => {
    const { status, headers, body } = answer;
    const accepted = String(ask.headers['accept-encoding']).split(/\s*,\s*/);
    const coding = OFFERED[compression].find((name) => accepted.includes(name));
    const isWanted =
      COMPRESSIBLE.test(String(headers['content-type'])) &&
      !headers['content-encoding'] &&
      !/no-transform/i.test(String(headers['cache-control'])) &&
      !(Number(headers['content-length']) < SMALLEST_BYTES) &&
      ![204, 206, 304].includes(status);
    if (!coding || !body || !isWanted) return answer;

    const coded = {
      ...withoutHeaders(headers, /^content-length$/),
      'content-encoding': coding,
      vary: [headers.vary ?? [], 'Accept-Encoding'].flat().join(', '),
    };
    if (!Buffer.isBuffer(body))
      return { status, headers: coded, body: pipeline(body, CODINGS[coding].stream(), () => {}) };
    const key = `${coding} ${hash('sha1', body)}`;
    const compressed = known.get(key) ?? CODINGS[coding].whole(body);
    known.set(key, compressed);
    return { status, headers: coded, body: await compressed };
  };
}
