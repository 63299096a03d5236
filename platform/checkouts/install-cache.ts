import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree, unlessMissing } from '../files.ts';
import { lock, tryLock } from '../locks.ts';
import { folderStore } from '../store/folder.ts';
import { getJson, putJson } from '../store/store.ts';
import type { Output } from './dependencies.ts';
import type { Inputs } from './inputs.ts';

/** Of each shelf, beside those in use. Where `setup` compiles, every candidate adds one. */
const INSTALLS_KEPT = 3;

/** One run of `setup`. */
interface InstallRecord {
  commit: string;
  /** The id of the history that it could see. */
  history?: string;
  inputs: Inputs;
  output: Output;
  /** Each `host:port` that it reached. */
  reached: string[];
  /** The files of `output` that hold a credential from `copy`. */
  secretFiles: string[];
}

interface Place {
  id: string;
  files: string;
  downloads: string;
}

/** Nobody removes it until it is disposed. */
export type Install = InstallRecord & Place & Disposable;

/** What `setup` made, in a folder that no step can see. A shelf holds the installs that may stand in for each other. */
export function installCache(dir: string) {
  const records = folderStore(dir);
  const recordKey = (id: string) => `${id}/install.json`;
  const isWhole = (id: string) => existsSync(join(dir, recordKey(id)));
  const lockOf = (id: string) => join(dir, id, 'lock');
  const placeOf = (id: string) => ({ id, files: join(dir, id, 'files'), downloads: join(dir, id, 'downloads') });

  /** The most recently used comes first. */
  async function list(shelf: string) {
    const found = [];
    for (const id of (await unlessMissing(readdir(dir))) ?? [])
      if (id.startsWith(`${shelf}-`) && isWhole(id))
        found.push({ id, usedAt: (await unlessMissing(stat(join(dir, id))))?.mtimeMs ?? 0 });
    return found.sort((one, other) => other.usedAt - one.usedAt).map(({ id }) => id);
  }

  async function trim(shelf: string) {
    for (const id of (await list(shelf)).slice(INSTALLS_KEPT)) {
      using unused = tryLock(lockOf(id), 'exclusive');
      if (!unused) continue;
      await rm(join(dir, recordKey(id)), { force: true });
      await removeTree(join(dir, id));
    }
  }

  function inUse(id: string, record: InstallRecord, taken: Disposable): Install {
    return { ...record, ...placeOf(id), [Symbol.dispose]: () => taken[Symbol.dispose]() };
  }

  return {
    /** For whoever is about to add to a shelf what others are looking for too. */
    turn: (shelf: string, signal?: AbortSignal) => lock(join(dir, `${shelf}.lock`), 'exclusive', signal),

    async find(shelf: string, fits: (record: InstallRecord) => Promise<boolean>): Promise<Install | undefined> {
      for (const id of await list(shelf)) {
        const record = await getJson<InstallRecord>(records, recordKey(id));
        const taken = record && (await fits(record)) && isWhole(id) && tryLock(lockOf(id), 'shared');
        if (!taken) continue;
        if (isWhole(id)) {
          // `gc` goes by this time too.
          await utimes(join(dir, id), new Date(), new Date());
          return inUse(id, record, taken);
        }
        taken[Symbol.dispose]();
      }
      return undefined;
    },

    async add(shelf: string, fill: (place: Place) => Promise<InstallRecord>): Promise<Install> {
      const id = `${shelf}-${randomUUID().slice(0, 8)}`;
      const taken = await lock(lockOf(id), 'shared');
      try {
        await mkdir(placeOf(id).downloads);
        const record = await fill(placeOf(id));
        await putJson(records, recordKey(id), record);
        await trim(shelf);
        return inUse(id, record, taken);
      } catch (error) {
        taken[Symbol.dispose]();
        await removeTree(join(dir, id));
        throw error;
      }
    },
  };
}
