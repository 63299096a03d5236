import { existsSync } from 'node:fs';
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
