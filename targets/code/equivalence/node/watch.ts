import { basename, extname } from 'node:path';
import { types } from 'node:util';
import type { Call, Tagged } from '../protocol.ts';
import { encodeArguments } from './encode.ts';
import { type Bag, classesOf, type Fn, hasClass, isNative, isObject, isPrivate, tagOf } from './objects.ts';
import type { createTape } from './tape.ts';

const DEEPEST_EXPORT = 4;
const MOST_PARTS = 30;

type Path = (string | number)[];

function callerOf(entry: Fn): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { stackTraceLimit: 4, prepareStackTrace: (_: unknown, sites: unknown) => sites });
  Error.captureStackTrace(holder, entry);
  const sites = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return (Array.isArray(sites) && sites.map((site) => site.getFileName()).find(Boolean)) || '';
}

/** A proxy may not stand in for a frozen property. */
const isFixed = (holder: object, key: string) => {
  const property = Object.getOwnPropertyDescriptor(holder, key);
  return property?.configurable === false && property.writable === false;
};

const nameOf = (value: object, key: string, owner?: string | false) =>
  key === 'default' ? String((value as Bag).name || key) : [owner, key].filter(Boolean).join('.');

const holdsFunctions = (value: object) =>
  tagOf(value) === 'Module' ||
  (tagOf(value) === 'Object' &&
    (hasClass(value) ||
      Object.values(Object.getOwnPropertyDescriptors(value)).some(
        (property) => property.get || typeof property.value === 'function',
      )));

/** Sees the calls that come from outside the library: to its exports, and to the objects and functions they return. */
export function createWatcher(tape: ReturnType<typeof createTape>, isLibrary: (file: string) => boolean) {
  const references = new WeakMap<object, Tagged>();
  const [proxies, targets] = [new WeakMap<object, object>(), new WeakMap<object, object>()];
  /** The caller's own functions, and the prototypes and methods that are watched already. */
  const leftAlone = new WeakSet<object>();
  const unwrap = (value: unknown) => (isObject(value) && targets.get(value)) || value;
  const referenceTo = (value: object) => references.get(unwrap(value) as object);
  let isInside = false;

  function record(call: Omit<Call, 'args'>, args: unknown[], entry: Fn): number | undefined {
    try {
      // What the library does later by itself, as after an `await`, also begins with no call under way.
      if (isLibrary(callerOf(entry))) return undefined;
      const context = { room: tape.roomFor(call.name), referenceTo, onCallback: (fn: object) => leftAlone.add(fn) };
      return tape.write({ ...call, args: encodeArguments(args, context) });
    } catch {
      // A call that cannot be written down must still be made.
      return undefined;
    }
  }

  function enter(call: Omit<Call, 'args'>, args: unknown[], entry: Fn, make: (args: unknown[]) => unknown) {
    if (isInside) return make(args);
    isInside = true;
    try {
      const step = tape.wants(call.name) ? record(call, args, entry) : undefined;
      const result = make(args.map(unwrap));
      if (step === undefined) return (isObject(result) && proxies.get(result)) || result;
      if (!types.isPromise(result)) return follow(result, step, [], call.name);
      return result.then((value) => follow(value, step, [], call.name));
    } finally {
      isInside = false;
    }
  }

  function watchMethods(holder: object, owner: string) {
    for (const method of Object.getOwnPropertyNames(holder)) {
      const property = Object.getOwnPropertyDescriptor(holder, method);
      const fn = property?.value;
      const isMethod = typeof fn === 'function' && method !== 'constructor' && !isPrivate(method);
      if (!isMethod || !property?.writable || leftAlone.has(fn) || isNative(fn)) continue;
      const name = `${owner}.${method}`;
      const apply = (target: Fn, self: object, args: unknown[]): unknown => {
        const callee = isInside ? undefined : references.get(self);
        if (!callee) return Reflect.apply(target, self, args);
        return enter({ name, callee, method }, args, apply as Fn, (own) => Reflect.apply(target, self, own));
      };
      const value = new Proxy(fn, { apply });
      leftAlone.add(value);
      Object.defineProperty(holder, method, { ...property, value });
    }
  }

  /** Remembers a result, and the objects in it, so that later calls on them and with them can be replayed. */
  function follow(value: unknown, step: number, path: Path, name: string): unknown {
    if (!isObject(value) || leftAlone.has(value) || types.isProxy(value)) return value;
    if (references.has(value)) return proxies.get(value) ?? value;
    const reference = { kind: 'result', step, path };
    if (typeof value === 'function') return standIn(value, reference, `${name}()`);
    if (tagOf(value) !== 'Object' && !Array.isArray(value) && !hasClass(value)) return value;
    if (ArrayBuffer.isView(value)) return value;
    references.set(value, reference);
    if (!Array.isArray(value)) watchMethods(value, `${name}()`);
    for (const prototype of classesOf(value).filter((each) => !leftAlone.has(each))) {
      leftAlone.add(prototype);
      watchMethods(prototype, Object.hasOwn(prototype, 'constructor') ? prototype.constructor.name : `${name}()`);
    }
    if (path.length < 2 && (Array.isArray(value) || !hasClass(value))) {
      const keys = Array.isArray(value) ? [...value.slice(0, MOST_PARTS).keys()] : Object.keys(value);
      for (const key of keys.slice(0, MOST_PARTS)) {
        const part = Object.getOwnPropertyDescriptor(value, key)?.value;
        if (typeof part === 'object' && part && hasClass(part)) follow(part, step, [...path, key], name);
      }
    }
    return value;
  }

  /** What an outside caller gets in place of a function of the library, or of an object that holds some. */
  function standIn(value: object, reference: Tagged, name: string): object {
    const known = proxies.get(value);
    if (known) return known;
    const { path = [] } = reference;
    const [called, constructed] = [
      { name, callee: reference },
      { name, callee: reference, isNew: true },
    ];
    const apply = (target: object, self: unknown, args: unknown[]): unknown =>
      enter(called, args, apply as Fn, (own) => Reflect.apply(target as Fn, unwrap(self), own));
    const construct = (target: object, args: unknown[], newTarget: object): object =>
      newTarget === proxy
        ? (enter(constructed, args, construct as Fn, (own) => Reflect.construct(target as Fn, own)) as object)
        : Reflect.construct(target as Fn, args, newTarget as Fn);
    const get = (target: object, key: string | symbol) => {
      const member = (target as Bag)[key as string];
      if (!isObject(member) || typeof key !== 'string' || key === 'prototype' || key === 'constructor') return member;
      if (isPrivate(key) || path.length >= DEEPEST_EXPORT || isFixed(target, key)) return member;
      const watched = proxies.get(member);
      if (watched) return watched;
      if (typeof member === 'function' ? isNative(member) && !Object.hasOwn(target, key) : !holdsFunctions(member))
        return member;
      return standIn(member, { ...reference, path: [...path, key] }, nameOf(member, key, path.length > 0 && name));
    };
    const proxy: object = new Proxy(value, { apply, construct, get });
    references.set(value, reference);
    proxies.set(value, proxy);
    targets.set(proxy, value);
    return proxy;
  }

  /** What an outside caller gets of a module, or with `key` of one of its exports. */
  return function watch(value: unknown, module: string, key?: string): unknown {
    if (!isObject(value) || targets.has(value) || (typeof value !== 'function' && !holdsFunctions(value))) return value;
    const name = key ? nameOf(value, key) : String((value as Bag).name || basename(module, extname(module)));
    return standIn(value, { kind: 'export', text: module, path: key ? [key] : [] }, name);
  };
}
