import { runInThisContext } from 'node:vm';
import { type Call, isTagged, type Tagged, type Value } from '../protocol.ts';
import { type Bag, type Fn, isThenable } from './objects.ts';
import { callbacks } from './read.ts';

/** An export or an earlier result is not there. */
export class Unavailable extends Error {}

/** What the calls of one case share. */
export interface Scene {
  modules: Map<string, unknown>;
  results: Map<number, unknown>;
  /** Hears of each call of a callback that gave no answer. `isUnfaithful` if it would have given one in its test. */
  onCallback(args: unknown[], isUnfaithful: boolean): void;
  callbacks: number;
}

const compiled = new Map<string, Fn | undefined>();
const RETURNS_VALUE = /\breturn\b[ \t]*[^\s;}]|^[^{]*=>\s*[^\s{]|\[native code\]/;

function compile(source: string): Fn | undefined {
  // A method's source is no expression by itself.
  for (const text of compiled.has(source) ? [] : [`(${source})`, `Object.values({${source}})[0]`]) {
    try {
      compiled.set(source, runInThisContext(`'use strict'; ${text}`));
      break;
    } catch {
      compiled.set(source, undefined);
    }
  }
  return compiled.get(source);
}

/** A caller's function, made again from its source. The variables around it are lost. */
function callback(source: string, scene: Scene): Fn {
  const fn = compile(source);
  function standIn(this: unknown, ...args: unknown[]) {
    const giveUp = (error?: unknown) => {
      if (fn && !(error instanceof ReferenceError)) throw error;
      scene.onCallback(args, RETURNS_VALUE.test(source));
    };
    try {
      const result = fn ? fn.apply(this, args) : giveUp();
      if (fn && result === undefined) scene.onCallback(args, false);
      return isThenable(result) ? result.then(undefined, giveUp) : result;
    } catch (error) {
      return giveUp(error);
    }
  }
  Object.defineProperties(standIn, { length: { value: fn?.length ?? 0 }, name: { value: `f${++scene.callbacks}` } });
  callbacks.add(standIn);
  return standIn;
}

/** What a reference leads to, and the object that holds it. */
export function locate({ kind, text = '', step = 0, path = [] }: Tagged, scene: Pick<Scene, 'modules' | 'results'>) {
  const origins: Bag = { global: globalThis, export: scene.modules.get(text), result: scene.results.get(step) };
  let value = origins[kind];
  let holder: unknown;
  for (const [index, key] of path.entries()) {
    // To an importer, a CommonJS module is its own default export.
    if (index === 0 && key === 'default' && (value as Bag | undefined)?.default === undefined) continue;
    [holder, value] = [value, (value as Bag | undefined)?.[key]];
  }
  if (value === undefined || value === null) throw new Unavailable();
  return { holder, value };
}

export function decode(value: Value, scene: Scene): unknown {
  if (Array.isArray(value)) return value.map((item) => decode(item, scene));
  if (!isTagged(value)) return value;
  const { kind, text = '', items = [], fields = {} } = value;
  const parts = () => items.map((item) => decode(item, scene));
  switch (kind) {
    case 'export':
    case 'result':
    case 'global':
      return locate(value, scene).value;
    case 'object':
      return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, decode(field, scene)]));
    case 'undefined':
      return undefined;
    case 'number':
      return Number(text);
    case 'bigint':
      return BigInt(text);
    case 'bytes':
      return Buffer.from(text, 'latin1');
    case 'callback':
      return callback(text, scene);
    case 'Date':
      return new Date(Number(text));
    case 'RegExp':
      return new RegExp(text.slice(text.indexOf('/') + 1), text.slice(0, text.indexOf('/')));
    case 'map':
      return new Map(parts() as [unknown, unknown][]);
    default:
      return Reflect.construct((globalThis as Bag)[kind] as Fn, [value.items ? parts() : text]);
  }
}

/** The call as a function of its arguments. */
export function callable({ callee, method, isNew }: Call, scene: Scene): (args: unknown[]) => unknown {
  const { holder, value } = locate(callee, scene);
  const [self, fn] = method === undefined ? [holder, value] : [value, (value as Bag)[method]];
  if (typeof fn !== 'function') throw new Unavailable();
  return isNew ? (args) => Reflect.construct(fn, args) : (args) => Reflect.apply(fn, self, args);
}
