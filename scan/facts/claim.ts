import type { Citation } from '../../domain/proposals/proposal.ts';
import { nameKey } from '../names.ts';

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
  /** How it was said: `postgres:16`, "Postgres 16", "listens on port 80", `localhost:80`, or in a table or the facts file. */
  form: 'image' | 'phrase' | 'statement' | 'url' | 'entry';
  /** For an image written with a path. */
  repository?: string;
}

/** The numbers that a version or a tag starts with: 16.4 of `v16.4-alpine`. */
export const versionIn = (text = '') => /^v?(\d+(?:\.\d+)*)(?![\da-z]*[a-z])(?!\d)/i.exec(text)?.[1];

/** A version agrees with a more exact one. */
export const agree = (attribute: Attribute, a: string, b: string) =>
  attribute === 'version' ? `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`) : a === b;

function valuesOf(attribute: Attribute, written: string): string[] {
  const text = written.replaceAll('`', '').trim().toLowerCase();
  const found: Record<Attribute, (string | false | undefined)[]> = {
    version: [/^\S+$/.test(text) && !text.endsWith('+') && versionIn(text)],
    port: /^\d{2,5}(\/(tcp|udp))?(, ?\d{2,5}(\/(tcp|udp))?)*$/.test(text) ? (text.match(/\d+/g) ?? []) : [],
    host: [/^[a-z][\w-]*$/.test(text) && !/^(all|any|none|tbd|local(host)?)$/.test(text) && text],
    address: [/^\d{1,3}(\.\d{1,3}){3}$/.test(text) && text],
  };
  return found[attribute].flatMap((value) => value || []);
}

/** What a table's cell or an entry of the facts file states; nothing if it holds anything but plain values. */
export const entryClaims = (subject: string, attribute: Attribute, written: string, citation: Citation): Claim[] =>
  valuesOf(attribute, written).map((value) => ({
    key: nameKey(subject),
    subject,
    attribute,
    value,
    citation,
    form: 'entry',
  }));

/** Whether it is plainly meant as a fact, and so can be held against another doc. */
export const isFirm = ({ form }: Claim) => form === 'statement' || form === 'entry';

const FURTHEST_MAJOR = 10;

/** A bare number that is far from the real version is a port or a count: `postgres:5432`, "nginx 502". */
export const isComparable = (claim: Claim, real: string) =>
  claim.attribute !== 'version' ||
  isFirm(claim) ||
  claim.value.includes('.') ||
  Math.abs(Number(claim.value) - Number.parseInt(real, 10)) <= FURTHEST_MAJOR;
