/** What the recorder and the replayer both need to know of objects. They may come from another realm, as in Jest. */

export type Fn = (...args: unknown[]) => unknown;
export type Bag = Record<string | number, unknown>;

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  isObject(value) && typeof (value as Bag).then === 'function';

export const isPrivate = (name: string) => name.startsWith('_');

export const sourceOf = (fn: unknown): string => Function.prototype.toString.call(fn);

export const isNative = (fn: unknown) => typeof fn === 'function' && sourceOf(fn).endsWith('{ [native code] }');

const ownClass = (prototype: object) => Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;

/** The prototypes of an object that were written in JavaScript, nearest first. */
export function classesOf(value: object): object[] {
  const found = [];
  for (let at = Object.getPrototypeOf(value); at && !isNative(ownClass(at)); at = Object.getPrototypeOf(at))
    found.push(at);
  return found;
}

/** Whether it inherits anything that a literal would not. */
export const hasClass = (value: object) =>
  classesOf(value).some((prototype) => Reflect.ownKeys(prototype).some((key) => key !== 'constructor'));

/** `Object`, `Map`, `Uint8Array`, `Generator`. */
export const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);
