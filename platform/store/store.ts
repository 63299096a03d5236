import type { Readable } from 'node:stream';
import { PawlError } from '../../domain/reasons.ts';

/** Where everything large or lasting goes. Keys are paths with `/`. A value appears whole or not at all. */
export interface Store {
  /** A large value is given as the file that holds it. */
  put(key: string, value: string | Uint8Array | { file: string }): Promise<void>;
  get(key: string): Promise<Buffer | undefined>;
  open(key: string): Promise<Readable | undefined>;
  /** The names directly below a prefix, sorted. */
  list(prefix: string): Promise<string[]>;
  /** Removes a key and everything below it. */
  remove(prefix: string): Promise<void>;
  /** Where the value is: a path, or an `s3://` address. */
  locate(key: string): string;
  /** Set if the store is a folder, whose files a person can open. */
  folder?: string;
}

/** Waiting does not mend this. It is no `PawlError`: keys that expire mid-run should hold that run, and not end it. */
export class StoreRefusal extends Error {}

/** A file of the store is not what pawl wrote. Like a refusal, it holds a run until a person has mended it. */
export class DamagedFile extends Error {
  constructor(store: Store, key: string, why: string) {
    super(`${store.locate(key)} is damaged: ${why}.`);
  }
}

/** The names that a key is made of. No key leads out of the store. */
export function partsOf(key: string): string[] {
  const parts = key.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw new PawlError('bad-input', `"${key}" is not a name in pawl's store.`);
  return parts;
}

/** What `list` gives. Names with a leading dot belong to the store, or to a file manager. */
export const namesOf = (found: string[]) => [...new Set(found)].filter((name) => /^[^.]/.test(name)).sort();

export const putJson = (store: Store, key: string, value: unknown) => store.put(key, JSON.stringify(value));

/** Reads what `putJson` wrote. */
export async function getJson<Value>(store: Store, key: string): Promise<Value | undefined> {
  const bytes = await store.get(key);
  try {
    return bytes && JSON.parse(bytes.toString());
  } catch {
    throw new DamagedFile(store, key, 'it is not whole JSON');
  }
}

/** Does `work` once for a key, so that a retried activity never repeats what it finished. */
export async function once<Value>(store: Store, key: string, work: () => Promise<Value>): Promise<Value> {
  const done = await getJson<Value>(store, key);
  if (done !== undefined) return done;
  const value = await work();
  await putJson(store, key, value);
  return value;
}
