import { clip } from '../../../domain/text.ts';
import type { Trial } from './derive.ts';
import type { Difference } from './difference.ts';
import { type Call, isTagged, type Tagged, type Value } from './protocol.ts';
import { stepsUsedBy } from './values.ts';

const MOST = { value: 240, items: 12, calls: 6 };

/** Characters that cannot be seen, or told from others, are spelt out. */
const quote = (text: string) =>
  JSON.stringify(text).replace(/[\p{M}\p{C}]|(?! )\p{Z}/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

function list(values: Value[]): string {
  const more = values.length > MOST.items ? [`… ${values.length} in all`] : [];
  return [...values.slice(0, MOST.items).map(spell), ...more].join(', ');
}

function spellTagged({ kind, text, items, fields, step = 0, path = [] }: Tagged): string {
  const pairs = (sign: string) => Object.entries(fields ?? {}).map(([key, field]) => key + sign + spell(field));
  if (kind === 'result') return [`r${step + 1}`, ...path].join('.');
  if (kind === 'export' || kind === 'global' || kind === 'pickle') return path.join('.') || `${text}`;
  if (kind === 'callback') return items ? 'a function' : clip(`${text}`.replace(/\s+/g, ' '), 60);
  if (kind === 'error') return `${fields?.name}: ${fields?.message}`;
  if (kind === 'keywords') return pairs('=').join(', ');
  if (kind === 'unavailable') return 'nothing, since it is not there';
  if (fields) return `${kind === 'object' ? '' : `${kind} `}{ ${pairs(': ').slice(0, MOST.items).join(', ')} }`;
  if (Array.isArray(items)) return kind === 'throws' ? list(items) : `${kind}(${list(items)})`;
  if (text === undefined) return kind;
  return kind === 'float' || kind === 'number' ? text : `${kind}(${quote(text)})`;
}

function spell(value: Value | undefined): string {
  if (value === undefined) return 'nothing';
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (isTagged(value)) return spellTagged(value);
  if (typeof value !== 'string') return String(value);
  return value.length > MOST.value ? `${quote(value.slice(0, 60))}… (${value.length} characters)` : quote(value);
}

function spellCall({ name, callee, method, isNew, args, repeatMs }: Call): string {
  const target = callee.kind === 'result' ? [spell(callee), method].filter(Boolean).join('.') : name;
  return `${isNew ? 'new ' : ''}${target}(${args.map((arg) => clip(spell(arg), MOST.value)).join(', ')})${repeatMs ? ', called many times' : ''}`;
}

/** The calls of a case up to one, as a line of code. */
export function spellCalls(calls: Call[], step = calls.length - 1): string {
  const used = new Set(calls.flatMap(stepsUsedBy));
  const lines = calls.slice(0, step + 1).map((call, at) => (used.has(at) ? `r${at + 1} = ` : '') + spellCall(call));
  if (lines.length > MOST.calls) lines.splice(2, lines.length - MOST.calls, '…');
  return lines.join('; ');
}

/** Long texts are shown from just before where they part. */
function spellPair(before: Value | undefined, after: Value | undefined): string[] {
  if (typeof before !== 'string' || typeof after !== 'string' || Math.max(before.length, after.length) <= MOST.value)
    return [before, after].map((value) => clip(spell(value), MOST.value));
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  return [before, after].map((text) => `…${quote(text.slice(Math.max(0, at - 30), at + 60))}…`);
}

const isThrow = (value: Value | undefined) => isTagged(value) && value.kind === 'throws';

/** In words that a builder can repair from. */
export function describeDifference({ calls }: Trial, { step, aspect, path, before, after }: Difference): string {
  const [was, is] = spellPair(before, after);
  const code = `\`${spellCalls(calls, aspect === 'later' ? undefined : step)}\``;
  if (aspect === 'result' && isTagged(before) && before.kind === 'error' && path === '[0]')
    return `${code} threw ${was}, and now throws ${is}`;
  if (aspect === 'result' && path === '')
    return `${code} ${isThrow(before) ? 'threw' : 'returned'} ${was}, and now ${isThrow(after) ? 'throws' : 'returns'} ${is}`;
  const where = {
    result: `result${path}`,
    later: `after the last call, result${path} of call ${step + 1}`,
    args: `afterwards, arguments${path}`,
    callbacks: `the calls of its callbacks${path}`,
    printed: 'what it prints',
  }[aspect];
  return `${code}: ${where} was ${was}, and is now ${is}`;
}
