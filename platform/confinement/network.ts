import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { request } from 'node:http';
import { request as requestTls } from 'node:https';
import type { Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { getProxyForUrl } from 'proxy-from-env';
import { authority, isLoopback, isWithheld, objection, remedy, type Surroundings, type Target } from './addresses.ts';
import { ownServices, type Service } from './services.ts';
import { connectTo } from './sockets.ts';

/** What one step, or one browser, may reach. */
export interface Access {
  /** Any public host. */
  outside: boolean;
  /** These, wherever they are. */
  endpoints: Target[];
  /** These too, as `host:port`, while their addresses are public. */
  hosts?: string[];
  /** The reason that is given for refusing any other host. */
  rule?: string;
  witness?: Witness;
}

export interface Witness {
  allowed(target: Target): void;
  refused(refusal: Refusal): void;
}

export class Refusal extends Error {
  /** `PAWL_OFFLINE` is its only cause. */
  isOffline = false;
}

/** A checked way to a target: its addresses, or the user's own proxy. */
type Route = { addresses: string[] } | { upstream: URL };

const resolve = async (host: string) =>
  /(^|\.)localhost$/.test(host)
    ? ['127.0.0.1', '::1']
    : (await lookup(host, { all: true })).map(({ address }) => address);

async function surroundings(known: Service[]): Promise<Surroundings> {
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  const services = known.map(async ({ name, host, port }) => ({
    name,
    port,
    // A name may resolve only for people, or at the user's proxy. It is still refused as a name.
    addresses: isWithheld(host) ? [] : await resolve(host).catch(() => []),
  }));
  return { own, services: await Promise.all(services) };
}

/** The library reads `HTTPS_PROXY=host:port` as a proxy that speaks TLS. To curl and to users it is a plain one. */
function upstreamFor(url: string) {
  const proxy = getProxyForUrl(url);
  return Object.values(process.env).includes(proxy) ? proxy : proxy.replace(/^https:/, 'http:');
}

async function checkedRoute(target: Target, scheme: 'http' | 'https', access: Access): Promise<Route> {
  const { host, port } = target;
  const refuse = (why: string) => new Refusal(`pawl refused a connection to ${authority(target)}: ${why}.`);
  const granted = access.endpoints.some(
    (other) => other.port === port && (other.host === host || (isLoopback(other.host) && isLoopback(host))),
  );
  const services = await ownServices();
  const named = services.find((service) => service.host === host && service.port === port);
  if (named) throw refuse(`it is ${named.name}`);
  if (!granted && !access.outside && !access.hosts?.includes(authority(target))) {
    const offline = isWithheld(host) ? ', and unset PAWL_OFFLINE' : '';
    throw refuse(`${access.rule ?? 'this step has no network'}. ${remedy(target, scheme)}${offline}`);
  }
  if (isWithheld(host)) throw Object.assign(refuse('PAWL_OFFLINE is set'), { isOffline: true });

  const upstream = isLoopback(host) ? '' : upstreamFor(`${scheme}://${authority(target)}`);
  // Behind a company's proxy, outside names often resolve only there.
  const addresses = await resolve(host).catch((error) => (upstream ? [] : Promise.reject(error)));
  const around = await surroundings(services);
  for (const address of addresses) {
    const evenIfGranted = objection(address, port, true, around);
    if (evenIfGranted) throw refuse(evenIfGranted);
    const why = objection(address, port, granted, around);
    if (why) throw refuse(`${why}. ${remedy(target, scheme)}`);
  }
  return upstream ? { upstream: new URL(upstream) } : { addresses };
}

/** The way to a target. Throws a `Refusal` if the rules allow none. */
export async function routeTo(target: Target, scheme: 'http' | 'https', access: Access): Promise<Route> {
  try {
    const route = await checkedRoute(target, scheme, access);
    access.witness?.allowed(target);
    return route;
  } catch (error) {
    if (error instanceof Refusal) access.witness?.refused(error);
    throw error;
  }
}

/** A request to the user's proxy, with its credentials, which no step ever sees. */
export function askUpstream(upstream: URL, method: string | undefined, path: string, headers: object) {
  const { protocol, origin, username, password } = upstream;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  return (protocol === 'https:' ? requestTls : request)(origin, {
    method,
    path,
    agent: false,
    headers: { ...headers, ...(username && { 'proxy-authorization': `Basic ${login}` }) },
  });
}

export async function connectBy(route: Route, target: Target): Promise<Socket> {
  if ('addresses' in route) return connectTo(route.addresses, target.port);
  const tunnel = askUpstream(route.upstream, 'CONNECT', authority(target), { host: authority(target) });
  const [{ statusCode }, socket, head] = await once(tunnel.end(), 'connect');
  socket.on('error', () => {});
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy ${route.upstream.host} answered ${statusCode} for ${authority(target)}.`);
  }
  socket.unshift(head);
  return socket;
}

/** A connection to a target, if the rules allow it. */
export const dial = async (target: Target, access: Access) => connectBy(await routeTo(target, 'https', access), target);
