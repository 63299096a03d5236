// Installs what is not there yet. It is plain JavaScript with no dependency, because it runs before any is installed,
// and on Node 20: Node 24 is one of the things that it installs.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(program, args) {
  const { status } = spawnSync(program, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const node = 'node_modules/node/bin/node';
const stamp = 'node_modules/.pawl-lockfile';
const lockfile = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lockfile) {
  console.log('Installing dependencies and Node 24…');
  // An install script is what fetches Node 24, and npm's warnings are about the older Node that runs npm itself.
  run('npm', [
    'ci',
    '--ignore-scripts=false',
    '--include=dev',
    '--include=optional',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
  writeFileSync(stamp, lockfile);
}

run(existsSync(node) ? node : process.execPath, ['--no-deprecation', 'scripts/tools.ts', ...process.argv.slice(2)]);
