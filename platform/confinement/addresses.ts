import ipaddr from 'ipaddr.js';

export interface Target {
  /** A name in lower case, or an address without brackets. */
  host: string;
  port: number;
}

export function targetOf(url: string): Target {
  const { hostname, port, protocol } = new URL(url);
  return {
    host: hostname.toLowerCase().replace(/^\[|\]$|\.$/g, ''),
    port: Number(port || (/^(https|wss):$/.test(protocol) ? 443 : 80)),
  };
}

export const authority = ({ host, port }: Target) => `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** An IPv6 address that only wraps an IPv4 one is judged as that one. */
function parse(address: string) {
  const ip = ipaddr.process(address.replace(/%.*/, ''));
  return ip.range() === 'rfc6052' ? ipaddr.fromByteArray(ip.toByteArray().slice(-4)) : ip;
}

const same = (a: string, b: string) => parse(a).toString() === parse(b).toString();

const isLocal = (address: string) => ['loopback', 'unspecified'].includes(parse(address).range());

/** Whether a host is this machine by its very spelling. */
export const isLoopback = (host: string) => (ipaddr.isValid(host) ? isLocal(host) : /(^|\.)localhost$/.test(host));

/** With `PAWL_OFFLINE=1` nothing reaches another machine, or looks up its name. */
export const isWithheld = (host: string) => process.env.PAWL_OFFLINE === '1' && !isLoopback(host);

export interface Surroundings {
  /** The addresses of this machine's interfaces. */
  own: string[];
  /** pawl's own services, which no grant opens. */
  services: { name: string; addresses: string[]; port: number }[];
}

/** The reserved ranges count as outside: proxies and package caches hand them out in place of public addresses. */
const OUTSIDE = ['unicast', 'reserved', 'benchmarking'];

/** Gives the line of the config that grants a host. */
export function remedy(target: Target, scheme = 'https') {
  const usual = { 443: 'https', 80: 'http' }[target.port];
  const url = usual ? `${usual}://${authority(target).replace(/:\d+$/, '')}` : `${scheme}://${authority(target)}`;
  return `To allow it, add it to confinement.endpoints, as in \`confinement: { endpoints: ["${url}"] }\``;
}

/** Why an address may not be reached, if so. `granted` says that the user named this host and port. */
export function objection(address: string, port: number, granted: boolean, { own, services }: Surroundings) {
  const isOwn = (other: string) => isLocal(other) || own.some((mine) => same(mine, other));
  const hosted = services.filter(({ addresses }) =>
    addresses.some((other) => same(other, address) || (isOwn(other) && isOwn(address))),
  );
  const service = hosted.find((each) => each.port === port);
  if (service) return `it is ${service.name}`;
  if (granted) return undefined;
  if (isOwn(address)) return 'it is this machine';
  if (hosted[0]) return `it is the host of ${hosted[0].name}`;
  return OUTSIDE.includes(parse(address).range()) ? undefined : `${address} is not a public address`;
}
