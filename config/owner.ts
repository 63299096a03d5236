import { existsSync } from 'node:fs';
import { lstat, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PawlError } from '../domain/reasons.ts';

const ROOT_USER = 0;

const workTreeOf = (dir: string): string =>
  existsSync(join(dir, '.git')) || dir === dirname(dir) ? dir : workTreeOf(dirname(dir));

/**
 * A config names commands and can switch confinement off, and anyone who reaches Temporal can name one. So it must be
 * this user's, root's, or that of the repository's owner. git opens another's repository only with `safe.directory`.
 */
export const ownerCheck = (project: string, file: string) => async (owner: number) => {
  const trusted = [process.geteuid?.(), ROOT_USER, (await stat(workTreeOf(project))).uid];
  // Whoever owns a link chooses the file.
  const stranger = [owner, (await lstat(file)).uid].find((uid) => !trusted.includes(uid));
  if (stranger !== undefined)
    throw new PawlError(
      'bad-config',
      `${file} is owned by someone else (user ${stranger}), and its commands would run with your rights. If you trust it, use a copy of your own.`,
    );
};
