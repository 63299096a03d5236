import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../files.ts';
import { type Store, StoreOutage } from './store.ts';

export function folderStore(root: string): Store {
  const locate = (key: string) => {
    if (key.split('/').includes('..')) throw new PawlError('bad-input', `"${key}" is not a name in pawl's store.`);
    return join(root, key);
  };
  return {
    locate,
    async put(key, value) {
      const path = locate(key);
      const partial = join(dirname(path), `.${randomUUID()}`);
      try {
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await (typeof value === 'object' && 'file' in value
          ? copyFile(value.file, partial)
          : writeFile(partial, value));
        await rename(partial, path);
      } catch (error) {
        await rm(partial, { force: true });
        const { code } = error as NodeJS.ErrnoException;
        throw code === 'ENOSPC' || code === 'EDQUOT' ? new StoreOutage(`The disk of ${root} is full.`) : error;
      }
    },
    get: (key) => unlessMissing(readFile(locate(key))),
    open: async (key) => (await unlessMissing(open(locate(key))))?.createReadStream(),
    list: async (prefix) =>
      ((await unlessMissing(readdir(locate(prefix)))) ?? []).filter((name) => !name.startsWith('.')).sort(),
    remove: (prefix) => rm(locate(prefix), { recursive: true, force: true }),
  };
}
