import { types } from 'node:util';
import type { Tagged, Value } from '../protocol.ts';
import { type Bag, hasClass, isNative, isObject, sourceOf, tagOf } from './objects.ts';

const DEEPEST = 40;
const LONGEST_CALLBACK = 2000;

class Unrecordable extends Error {}

/** A value that has no parts. Arguments and results spell these alike. */
export function encodeLeaf(value: unknown, most: number): Value | undefined {
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'string') return value.slice(0, most);
  if (typeof value === 'number') return Number.isFinite(value) ? value : { kind: 'number', text: String(value) };
  if (value === undefined) return { kind: 'undefined' };
  if (typeof value === 'bigint') return { kind: 'bigint', text: String(value) };
  if (Buffer.isBuffer(value)) return { kind: 'bytes', text: value.toString('latin1', 0, most) };
  if (types.isDate(value)) return { kind: 'Date', text: String(value.getTime()) };
  if (types.isRegExp(value)) return { kind: 'RegExp', text: `${value.flags}/${value.source}` };
  const kind = tagOf(value);
  return kind === 'URL' || kind === 'URLSearchParams' ? { kind, text: String(value) } : undefined;
}

function encodeFunction(fn: Bag): Tagged {
  const name = String(fn.name);
  if ((globalThis as Bag)[name] === fn && isNative(fn)) return { kind: 'global', path: [name] };
  if ((Math as unknown as Bag)[name] === fn) return { kind: 'global', path: ['Math', name] };
  const text = sourceOf(fn);
  if (text.startsWith('class') || text.length > LONGEST_CALLBACK) throw new Unrecordable();
  return { kind: 'callback', text };
}

interface Context {
  /** About how many characters it may take. Lists and texts beyond that are cut short. */
  room: number;
  /** How a replay gets an object that came from the library. */
  referenceTo(value: object): Tagged | undefined;
  onCallback(fn: object): void;
}

/** Writes arguments down without running any code of theirs. Throws `Unrecordable`. */
export function encodeArguments(args: unknown[], context: Context): Value[] {
  let { room } = context;

  function list(values: Iterable<unknown>, depth: number): Value[] {
    const items = [];
    for (const value of values) {
      if (room < 0 && items.length > 8) break;
      items.push(encode(value, depth + 1));
    }
    return items;
  }

  function encode(value: unknown, depth: number): Value {
    room -= 8;
    if (depth > DEEPEST || room < -context.room - 20_000) throw new Unrecordable();
    const reference = isObject(value) && context.referenceTo(value);
    if (reference) return reference;
    if (types.isProxy(value)) throw new Unrecordable();
    const leaf = encodeLeaf(value, Math.max(room, 1000));
    if (typeof value === 'string' || Buffer.isBuffer(value)) room -= Math.min(value.length, Math.max(room, 1000));
    if (leaf !== undefined) return leaf;
    if (!isObject(value)) throw new Unrecordable();
    if (typeof value === 'function') {
      context.onCallback(value);
      return encodeFunction(value as unknown as Bag);
    }
    if (Array.isArray(value)) return list(value, depth);
    if (types.isMap(value)) return { kind: 'map', items: list(value, depth) };
    if (types.isSet(value) || types.isTypedArray(value))
      return { kind: tagOf(value), items: list(value as Iterable<unknown>, depth) };
    if (tagOf(value) !== 'Object' || hasClass(value)) throw new Unrecordable();
    const fields: Record<string, Value> = Object.create(null);
    for (const [index, key] of Object.keys(value).entries()) {
      if (room < 0 && index > 50) break;
      const property = Object.getOwnPropertyDescriptor(value, key);
      if (property?.get) throw new Unrecordable();
      room -= key.length;
      fields[key] = encode(property?.value, depth + 1);
    }
    return { kind: 'object', fields };
  }

  return args.map((arg) => encode(arg, 0));
}
