import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addressFiles } from '../config/home.ts';
import { unlessMissing } from '../platform/files.ts';
import { tryLock } from '../platform/locks.ts';

/** The address holds the token. It lies in pawl's home, which no confined step can read. */
const filesOf = (home: string) => ({ address: addressFiles(home).inbox, lock: join(home, 'inbox', 'lock') });

/** Says where the inbox is, until it is disposed or this process dies. */
export async function announce(home: string, address: string): Promise<AsyncDisposable> {
  const files = filesOf(home);
  const alive = tryLock(files.lock, 'shared');
  await writeFile(files.address, address, { mode: 0o600 });
  return {
    async [Symbol.asyncDispose]() {
      using _alive = alive;
      if ((await unlessMissing(readFile(files.address, 'utf8'))) === address) await rm(files.address);
    },
  };
}

/** The address of the inbox, while one is served. */
export async function inboxAddress(home: string): Promise<string | undefined> {
  const files = filesOf(home);
  const address = await unlessMissing(readFile(files.address, 'utf8'));
  using abandoned = address ? tryLock(files.lock, 'exclusive') : undefined;
  return abandoned ? undefined : address;
}
