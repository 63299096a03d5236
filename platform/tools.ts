import { delimiter, join } from 'node:path';
import which from 'which';
import { PACKAGE_ROOT } from './files.ts';

/** The first of these programs on PATH, or among those that `npm run setup` put beside pawl. */
export function findTool(...names: string[]): string | undefined {
  const path = [process.env.PATH, join(PACKAGE_ROOT, '.tools', 'bin')].join(delimiter);
  return names.map((name) => which.sync(name, { path, nothrow: true })).find((found) => found !== null);
}
