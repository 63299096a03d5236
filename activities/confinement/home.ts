import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'ini';

/** Makes a step's home, with the settings that package managers would have found in the user's. */
export async function furnishHome(home: string, npm: Record<string, string>) {
  await mkdir(home);
  await writeFile(join(home, '.npmrc'), stringify({ ...npm, 'update-notifier': false }));
}
