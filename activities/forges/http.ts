import { EnvHttpProxyAgent, fetch as fetchWith } from 'undici';
import { firstLine } from '../../domain/text.ts';

const REQUEST_MS = 60_000;
const MOST_RESPONSE_BYTES = 8 * 1024 * 1024;

/** A bounded `fetch` that goes through the usual proxy variables. It follows no redirect, which could carry a token away. */
export function openConnection(cancelled: AbortSignal) {
  const dispatcher = new EnvHttpProxyAgent({ maxResponseSize: MOST_RESPONSE_BYTES });
  async function send(url: string, init: object) {
    const signal = AbortSignal.any([cancelled, AbortSignal.timeout(REQUEST_MS)]);
    return fetchWith(url, { ...init, dispatcher, signal, redirect: 'error' });
  }
  return { send: send as unknown as typeof fetch, [Symbol.asyncDispose]: () => dispatcher.destroy() };
}

/** The status with which a forge turned a request down. Octokit's errors carry it in the same place. */
export const statusOf = (error: unknown) => (error as { status?: number }).status;

/** Resolves to the answer, or to undefined if that is not JSON. */
export const jsonApi =
  (send: typeof fetch, base: string, headers: Record<string, string>) =>
  async (method: string, path: string, body?: object): Promise<unknown> => {
    const response = await send(base + path, {
      method,
      headers: { ...headers, accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'pawl' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok)
      throw Object.assign(new Error(firstLine(text, 1000) || response.statusText), { status: response.status });
    return Promise.try(JSON.parse, text).catch(() => undefined);
  };
