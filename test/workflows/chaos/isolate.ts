import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { findTool } from '../../../platform/tools.ts';

const DISK_BYTES = String(128 * 2 ** 20);
const LONGEST_TRIAL_MS = 600_000;

/**
 * Runs a trial with processes, a network and small disks of its own. So it can kill all that it sees, can fill a
 * disk, and knows that whatever is left at the end is pawl's. With `wholeDisk`, all of `PAWL_HOME` lies on the store's.
 */
export async function isolate({ wholeDisk = false, ...trial }) {
  await using dir = await mkdtempDisposable(join(tmpdir(), 'chaos-'));
  const home = join(dir.path, 'home');
  // For root, bubblewrap covers parts of /proc, and then pawl's own sandbox could not mount one.
  const isRoot = process.getuid() === 0;
  const args = [
    ...['--dev-bind', '/', '/', '--unshare-pid', '--unshare-net', '--unshare-uts', '--hostname', 'pawl'],
    ...[home, ...(wholeDisk ? [] : [join(home, 'store')])].flatMap((path) => ['--size', DISK_BYTES, '--tmpfs', path]),
    ...(isRoot ? [] : ['--proc', '/proc']),
    ...[
      '--die-with-parent',
      '--new-session',
      '--',
      'sh',
      '-c',
      `${isRoot ? 'mount -t proc proc /proc && ' : ''}exec "$@"`,
    ],
    ...['sh', process.execPath, join(import.meta.dirname, 'trial.ts'), JSON.stringify({ ...trial, home })],
  ];
  const { PATH, CHROME_PATH, NODE_COMPILE_CACHE } = process.env;
  const { stdout, stderr, failed } = await execa(findTool('bwrap'), args, {
    extendEnv: false,
    env: { PATH, CHROME_PATH, NODE_COMPILE_CACHE, TMPDIR: dir.path, PAWL_CHAOS_ISOLATED: '1' },
    reject: false,
    timeout: LONGEST_TRIAL_MS,
    killSignal: 'SIGKILL',
  });
  return { log: stderr, ...(failed ? { broken: true } : JSON.parse(stdout)) };
}
