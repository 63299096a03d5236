import { existsSync } from 'node:fs';
import { mkdtempDisposable, realpath, rm } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Undefined where the file is not there; any other failure stays one. */
export const unlessMissing = <Value>(read: Promise<Value>): Promise<Value | undefined> =>
  read.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
    throw error;
  });

/** The path of a module to run as a child process: `.ts` in the source, `.js` in the build. Give no extension. */
export const siblingModule = (moduleUrl: string, name: string) =>
  fileURLToPath(new URL(name + extname(moduleUrl), moduleUrl));

const packageAbove = (dir: string): string =>
  existsSync(join(dir, 'package.json')) ? dir : packageAbove(dirname(dir));

/** The folder that pawl is installed in. */
export const PACKAGE_ROOT = packageAbove(import.meta.dirname);

/** Also removes folders that were made read-only, as Go's module cache is. */
export async function removeTree(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(async () => {
    // Every command loads this file, and few need execa.
    const { execa } = await import('execa');
    await execa('chmod', ['-R', 'u+rwX', path], { reject: false });
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  });
}

/** For one call of an agent, so that no setting, hook, skill or history of the user's or of another call has a say. */
export const privateFolder = async (scratch: string) => mkdtempDisposable(join(await realpath(scratch), 'agent-'));
