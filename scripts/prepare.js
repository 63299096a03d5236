// npm runs this before it packs pawl, which it also does for an install from a git URL, and after every install in a
// checkout. A checkout runs its source, so that one needs no build. It is plain JavaScript, because Node 20 may run it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { relative } from 'node:path';

const { npm_command: command = '', INIT_CWD: startedIn = '' } = process.env;
const isOwnInstall = !['pack', 'publish'].includes(command) && !relative('.', startedIn).startsWith('..');

if (!isOwnInstall) {
  const node = 'node_modules/node/bin/node';
  // `npm pack` prints the tarball's name, and scripts rely on that being all.
  const { status } = spawnSync(existsSync(node) ? node : process.execPath, ['scripts/build.ts'], { stdio: [0, 2, 2] });
  process.exit(status ?? 1);
}
