import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

/** A browser's request. */
export interface Ask {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Header names are in lower case. */
export interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  body?: Buffer | Readable;
}

/** One that throws resets the request, as a host that cannot be reached does. */
export type Answerer = (ask: Ask) => Promise<Answer>;

export const plainText = (status: number, text: string): Answer => ({
  status,
  headers: { 'content-type': 'text/plain' },
  body: Buffer.from(text),
});

/** Frees the file or the connection behind an answer that is not sent. */
export const discard = ({ body }: Answer) => void (Buffer.isBuffer(body) || body?.destroy());

export const withoutHeaders = <Headers extends object>(headers: Headers, names: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.test(name))) as Headers;

/** Headers that are about one connection, and HTTP/2's own. */
export const HOP_BY_HOP = /^(:.*|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings)$/;
