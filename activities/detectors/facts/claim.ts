import type { Citation } from '../../../domain/proposals/proposal.ts';

export const ATTRIBUTES = ['version', 'port', 'host', 'address'] as const;
export type Attribute = (typeof ATTRIBUTES)[number];

/** One statement of a fact, in a doc or in the facts file. */
export interface Claim {
  /** The subject's `nameKey`. */
  key: string;
  subject: string;
  attribute: Attribute;
  value: string;
  citation: Citation;
  /** How it was said. An `image` or a `phrase` such as "Postgres 16" counts only against compose or the facts file. */
  form: 'image' | 'phrase' | 'statement' | 'url';
  /** For an image written with a path. */
  repository?: string;
}

/** The numbers that a version or a tag starts with: 16.4 of `v16.4-alpine`. */
export const versionIn = (text = '') => /^v?(\d+(?:\.\d+)*)(?![\da-z]*[a-z])(?!\d)/i.exec(text)?.[1];

/** A version agrees with a more exact one. */
export const agree = (attribute: Attribute, a: string, b: string) =>
  attribute === 'version' ? `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`) : a === b;

/** The values in a table's cell or in the facts file, or none if it holds anything else. */
export function valuesOf(attribute: Attribute, written: string): string[] {
  const text = written.replaceAll('`', '').trim().toLowerCase();
  const found: Record<Attribute, (string | false | undefined)[]> = {
    version: [/^\S+$/.test(text) && !text.endsWith('+') && versionIn(text)],
    port: /^\d{2,5}(\/(tcp|udp))?(, ?\d{2,5}(\/(tcp|udp))?)*$/.test(text) ? (text.match(/\d+/g) ?? []) : [],
    host: [/^[a-z][\w-]*$/.test(text) && !/^(all|any|none|tbd|local(host)?)$/.test(text) && text],
    address: [/^\d{1,3}(\.\d{1,3}){3}$/.test(text) && text],
  };
  return found[attribute].flatMap((value) => value || []);
}

const FURTHEST_MAJOR = 10;

/** A bare number that is far from the real version is a port or a count: `postgres:5432`, "nginx 502". */
export const isComparable = ({ attribute, form, value }: Claim, real: string) =>
  attribute !== 'version' ||
  form === 'statement' ||
  value.includes('.') ||
  Math.abs(Number(value) - Number.parseInt(real, 10)) <= FURTHEST_MAJOR;
