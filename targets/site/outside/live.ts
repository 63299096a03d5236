import { isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { targetOf } from '../../../platform/confinement/addresses.ts';
import { type Access, askUpstream, dial, Refusal, routeTo } from '../../../platform/confinement/network.ts';
import { exchange, forward } from '../host/forward.ts';
import type { Ask } from '../host/messages.ts';

const LONGEST_SILENCE_MS = 30_000;

/** Why a request failed. A cause that holds for every host names none, so that it is said once. */
export const causeOf = (error: Error) =>
  error instanceof Refusal && error.isOffline ? 'PAWL_OFFLINE is set.' : String(error.message);

/** A connection to the real host, if the rules of the network allow it. Its certificate is checked as usual. */
export async function connectLive(url: URL, access: Access) {
  const target = targetOf(url.href);
  const socket = await dial(target, access);
  if (url.protocol !== 'https:') return socket;
  const { host } = target;
  return connectTls({ socket, host, servername: isIP(host) ? undefined : host }).on('error', () => socket.destroy());
}

export async function askLive(ask: Ask, access: Access) {
  const { url, method, headers, body } = ask;
  // The user's own proxy may allow no tunnel for plain HTTP.
  const route = url.protocol === 'http:' ? await routeTo(targetOf(url.href), 'http', access) : undefined;
  if (route && 'upstream' in route)
    return exchange(askUpstream(route.upstream, method, url.href, { ...headers, host: url.host }), body);
  const connection = await connectLive(url, access);
  connection.setTimeout(LONGEST_SILENCE_MS, () => connection.destroy(new Error(`${url.host} does not answer.`)));
  return forward(ask, connection);
}
