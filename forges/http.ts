import type { Response } from 'undici';
import { printable } from '../domain/text.ts';
import type { Connection } from '../platform/http.ts';
import { parseJson } from '../platform/json.ts';

/** What GitHub asks for where it names no time. Its longest window is an hour. */
const RATE_LIMIT_WAIT_S = { unnamed: 60, least: 1, most: 3600 };

/** How long a forge wants to be left alone, if this answer is a rate limit. GitHub gives some of those as 403. */
function waitAskedBy({ status, headers }: Response, text: string): number | undefined {
  if (status !== 429 && !(status === 403 && /rate limit/i.test(text))) return undefined;
  const reset = headers.get('x-ratelimit-remaining') === '0' && Number(headers.get('x-ratelimit-reset'));
  const { unnamed, least, most } = RATE_LIMIT_WAIT_S;
  const seconds = Number(headers.get('retry-after')) || (reset ? reset - Date.now() / 1000 : unnamed);
  return Math.min(Math.max(Math.ceil(seconds), least), most);
}

/** An answer that is no success. */
export class ForgeError extends Error {
  readonly status: number;
  readonly waitSeconds: number | undefined;
  /** Trying again helps against an outage or a rate limit, and against nothing else that a forge says. */
  readonly lasts: boolean;

  constructor(response: Response, text: string) {
    const { status, statusText, headers } = response;
    const said =
      status < 400
        ? `it sends pawl on to ${headers.get('location')}. If the repository has moved, update the remote.`
        : text.replace(/\s+/g, ' ').trim() || statusText;
    super(`The forge answered ${status}: ${printable(said)}`);
    this.status = status;
    this.waitSeconds = waitAskedBy(response, text);
    this.lasts = status < 500 && status !== 408 && this.waitSeconds === undefined;
  }
}

export const isDeclined = (error: unknown): error is ForgeError => error instanceof ForgeError && error.lasts;

/** Calls a route below a base. Resolves to the answer, or to undefined if that is not JSON. */
type Call = (method: string, path: string, body?: object) => Promise<unknown>;

export type JsonApi = (base: string, headers?: Record<string, string>) => Call;

/** A redirect comes back as an answer, so that its error can say where the repository has gone. */
export const jsonApi =
  ({ send }: Connection): JsonApi =>
  (base, headers) =>
  async (method, path, body) => {
    const response = await send(base + path, {
      method,
      headers: { accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'pawl', ...headers },
      body: body && JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    if (!response.ok) throw new ForgeError(response, text);
    return parseJson(text);
  };
