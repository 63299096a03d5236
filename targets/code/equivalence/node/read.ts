import { createHash } from 'node:crypto';
import { types } from 'node:util';
import type { Tagged, Value } from '../protocol.ts';
import { encodeLeaf } from './encode.ts';
import { type Bag, classesOf, hasClass, isObject, isPrivate, tagOf } from './objects.ts';

const MOST = { room: 600_000, text: 20_000, depth: 40, instances: 3, yielded: 500 };
const CUT: Tagged = { kind: 'cut' };

/** V8's own words. They name variables, so a harmless rewrite changes them. */
const ACCIDENTAL =
  /^(Cannot (read|set|convert|destructure|use '|create property|assign to|mix BigInt|add property)|Maximum call stack|Invalid (array|string|typed array) length|Invalid count value|Reduce of empty|The "\w+" argument must|Spread syntax|Found non-callable|String\.prototype\.)| is not (a function|(async )?iterable|a constructor|defined)/;

/** The functions that stand for a caller's own. */
export const callbacks = new WeakSet<object>();

/** Its own fields and the getters of its classes: a caller cannot tell the two apart. */
export function readableKeys(value: object): string[] {
  const getters = classesOf(value).flatMap((prototype) =>
    Object.getOwnPropertyNames(prototype).filter((key) => Object.getOwnPropertyDescriptor(prototype, key)?.get),
  );
  return [...new Set([...Object.keys(value), ...getters])];
}

const isSimple = (value: unknown) => !isObject(value) || (Array.isArray(value) && !value.some(isObject));
const isIterator = (value: object) => typeof (value as Bag).next === 'function' && Symbol.iterator in value;
const isMethod = (value: unknown) => typeof value === 'function' && !callbacks.has(value);

/** Makes a function that writes a value down as a caller would find it. It runs getters, and drains iterators. */
export function createReader(words: Set<string>, root: string) {
  const textOf = (text: string) => {
    const portable = text.replaceAll(root, '.');
    if (portable.length <= MOST.text) return portable;
    return `${portable.slice(0, MOST.text)}… ${createHash('sha1').update(portable).digest('hex')}`;
  };

  return (whole: unknown): Value => {
    const above: object[] = [];
    let [room, instances] = [MOST.room, 0];

    function attempt(get: () => unknown): unknown {
      try {
        return get();
      } catch (error) {
        return error;
      }
    }

    function list(values: Iterable<unknown>, most = Number.POSITIVE_INFINITY): Value[] {
      const items: Value[] = [];
      try {
        for (const value of values) {
          items.push(read(value));
          if (room < 0 || items.length >= most) break;
        }
      } catch (error) {
        items.push({ kind: 'thrown', items: [read(error)] });
      }
      return items;
    }

    function instance(value: Bag): Tagged {
      if (instances >= MOST.instances) return CUT;
      instances++;
      const fields: Record<string, Value> = Object.create(null);
      for (const key of readableKeys(value).filter((name) => !isPrivate(name) && name !== 'stack')) {
        const field = attempt(() => value[key]);
        if (typeof field === 'function') continue;
        if (words.has(key)) fields[key] = read(field);
        else if (isSimple(field)) fields[key] = { kind: 'unnamed', items: [read(field)] };
      }
      for (const method of ['toString', 'toJSON'])
        if (classesOf(value).some((prototype) => Object.hasOwn(prototype, method)))
          fields[`${method}()`] = read(attempt(() => (value[method] as () => unknown)()));
      if (Symbol.iterator in value) fields['[...]'] = list(value as Iterable<unknown>, MOST.yielded);
      instances--;
      return { kind: 'instance', fields };
    }

    function error(value: Error): Tagged {
      const { name, message } = value;
      const fields = { ...instance(value as unknown as Bag).fields, name: read(name), message: read(message) };
      const isAccidental = /^(Type|Range|Reference)Error$/.test(name) && ACCIDENTAL.test(message);
      return { kind: 'error', text: isAccidental ? 'accidental' : undefined, fields };
    }

    function composite(value: object): Value {
      if (Array.isArray(value)) return list(value);
      if (types.isNativeError(value) || value instanceof Error) return error(value);
      if (types.isMap(value)) return { kind: 'map', items: list(value) };
      if (types.isSet(value) || types.isTypedArray(value))
        return { kind: tagOf(value), items: list(value as Iterable<unknown>) };
      if (types.isAnyArrayBuffer(value)) return { kind: 'ArrayBuffer', items: [read(Buffer.from(value))] };
      if (isIterator(value)) return { kind: 'iterator', items: list(value as Iterable<unknown>, MOST.yielded) };
      if (hasClass(value)) return instance(value as Bag);
      if (tagOf(value) !== 'Object') return { kind: tagOf(value) };
      const entries = Object.keys(value).map((key) => [key, attempt(() => (value as Bag)[key])] as const);
      if (entries.some(([, field]) => isMethod(field))) return instance(value as Bag);
      const fields = Object.fromEntries(entries.map(([key, field]) => [key, read(field)]));
      return { kind: value instanceof Object ? 'object' : 'object without a prototype', fields };
    }

    function read(value: unknown): Value {
      room -= 12;
      if (room < 0 || above.length > MOST.depth) return CUT;
      if (typeof value === 'string' || Buffer.isBuffer(value)) {
        const text = textOf(typeof value === 'string' ? value : value.toString('latin1'));
        room -= text.length;
        return typeof value === 'string' ? text : { kind: 'bytes', text };
      }
      const leaf = encodeLeaf(value, MOST.text);
      if (leaf !== undefined) return leaf;
      if (!isObject(value)) return { kind: 'symbol', text: String(value) };
      if (typeof value === 'function') return { kind: 'function', text: callbacks.has(value) ? value.name : undefined };
      if (above.includes(value)) return { kind: 'cycle' };
      above.push(value);
      const found = composite(value);
      above.pop();
      return found;
    }

    return read(whole);
  };
}
