import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Outage } from '../../domain/reasons.ts';
import { unlessMissing } from '../files.ts';
import { namesOf, partsOf, type Store } from './store.ts';

/** Values are written here, then moved. What a killed process leaves is for `gc`. */
export const PARTIAL = '.partial';

async function flush(path: string) {
  await using handle = await open(path);
  await handle.sync();
}

/** A `durable` value survives a power cut once `put` resolves. A cache can do without that wait. */
export function folderStore(root: string, { durable = false } = {}): Store {
  const locate = (key: string) => join(root, ...partsOf(key));
  return {
    folder: root,
    locate,
    async put(key, value) {
      const path = locate(key);
      const partial = join(root, PARTIAL, randomUUID());
      try {
        for (const file of [partial, path]) await mkdir(dirname(file), { recursive: true, mode: 0o700 });
        await (typeof value === 'object' && 'file' in value
          ? copyFile(value.file, partial)
          : writeFile(partial, value));
        if (durable) await flush(partial);
        await rename(partial, path);
        if (durable) await flush(dirname(path));
      } catch (error) {
        await rm(partial, { force: true });
        const { code } = error as NodeJS.ErrnoException;
        throw code === 'ENOSPC' || code === 'EDQUOT' ? new Outage(`The disk of ${root} is full.`) : error;
      }
    },
    get: async (key) => unlessMissing(readFile(locate(key))),
    open: async (key) => (await unlessMissing(open(locate(key))))?.createReadStream(),
    list: async (prefix) => namesOf((await unlessMissing(readdir(locate(prefix)))) ?? []),
    remove: async (prefix) => rm(locate(prefix), { recursive: true, force: true }),
  };
}
