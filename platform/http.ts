import { EnvHttpProxyAgent, fetch, type RequestInit } from 'undici';

const REQUEST_MS = 60_000;
const MOST_RESPONSE_BYTES = 8 * 1024 * 1024;

export type Connection = ReturnType<typeof openConnection>;

/** Bounded requests, through the usual proxy variables. They follow no redirect, which could carry a token away. */
export function openConnection(cancelled: AbortSignal) {
  const dispatcher = new EnvHttpProxyAgent({ maxResponseSize: MOST_RESPONSE_BYTES });
  return {
    send: (url: string, init: RequestInit) =>
      fetch(url, {
        redirect: 'error',
        ...init,
        dispatcher,
        signal: AbortSignal.any([cancelled, AbortSignal.timeout(REQUEST_MS)]),
      }),
    [Symbol.asyncDispose]: () => dispatcher.destroy(),
  };
}
