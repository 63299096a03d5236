import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { mkdir, open, readFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { siblingModule } from '../files.ts';
import { findTool } from '../tools.ts';
import { isLoopback } from './addresses.ts';
import { mountArguments, systemSecrets } from './mounts.ts';
import { dial } from './network.ts';
import { realPaths } from './paths.ts';
import { createProxy, explain } from './proxy.ts';
import type { Routes } from './relay.ts';
import { OPT_OUT, type Plan, type Sandbox } from './sandbox.ts';
import { connected, listen, STREAMING, splice } from './sockets.ts';

const ISOLATION = '--unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session'.split(' ');
const KERNEL = '--proc /proc --dev /dev'.split(' ');
/**
 * Root without capabilities trips tools up (tar tries to change owners, Codex cannot nest its sandbox), so it gets
 * another id. To the kernel it is still root, which may change settings in /proc/sys unless that is read-only.
 */
const FOR_ROOT = process.getuid?.() === 0 ? '--uid 65534 --gid 65534 --ro-bind /proc/sys /proc/sys'.split(' ') : [];

/** Where a step finds what pawl gives it. The same for every step, since tools record such paths in a checkout. */
const INSIDE = '/run/pawl';
/** Above the ports that the kernel hands out. */
const PROXY_PORT = 61080;
const O_PATH = 0o10000000;

export async function openBubblewrap(): Promise<Sandbox> {
  const bwrap = await workingBubblewrap();
  const covered = [...systemSecrets(), homedir(), tmpdir()];

  return async (plan, cleanup) => {
    const relay = await openRelay(plan, cleanup);
    const home = join(INSIDE, 'home');
    const args = [
      ...ISOLATION,
      ...['--bind', join(plan.temp, 'tmp'), '/tmp', '--bind', join(plan.temp, 'home'), home, ...KERNEL],
      ...FOR_ROOT,
      ...relay.mounts,
      ...mountArguments(plan, realPaths(covered)),
      ...['--info-fd', '3', '--chdir', plan.cwd, '--', ...relay.command, ...plan.argv],
    ];
    // Variables travel in bubblewrap's own environment: with --setenv, every user could read them in its arguments.
    const env = plan.env({ home, tmp: '/tmp', proxy: plan.access && `http://127.0.0.1:${PROXY_PORT}` });
    return (stdio) => {
      const child = spawn(bwrap, args, { env, detached: true, stdio: [...stdio, 'pipe'] });
      const info = text(child.stdio[3] as Readable);
      return { child, kill: async () => killNamespace(await info) };
    };
  };
}

async function workingBubblewrap(): Promise<string> {
  const bwrap = findTool('bwrap');
  if (!bwrap) {
    throw new PawlError(
      'missing-tool',
      `Confinement needs bubblewrap, and there is no bwrap on PATH. Install it (apt install bubblewrap, dnf install bubblewrap). ${OPT_OUT}`,
    );
  }
  const trial = [...ISOLATION, '--ro-bind', '/', '/', ...KERNEL, '/bin/sh', '-c', ':'];
  const { failed, stderr } = await execa(bwrap, trial, { reject: false, timeout: 60_000 });
  if (!failed) return bwrap;
  throw new PawlError(
    'missing-tool',
    [
      `Bubblewrap cannot make a sandbox here: ${stderr}`,
      'On Ubuntu 23.10 and later, AppArmor must allow it. Write this to /etc/apparmor.d/bwrap, then run `sudo systemctl reload apparmor`:',
      `  abi <abi/4.0>,\n  profile bwrap ${bwrap} flags=(unconfined) { userns, }`,
      'Elsewhere, allow user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone).',
      'A container needs --security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined.',
      OPT_OUT,
    ].join('\n'),
  );
}

/** The first process of a namespace becomes a zombie only after the kernel has ended all the others. */
async function killNamespace(info: string) {
  const [, pid] = info.match(/"child-pid": (\d+)/) ?? [];
  if (!pid) return;
  const alive = async () => /\(bwrap\) [^ZX]/.test(await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => ''));
  while (await alive()) {
    try {
      process.kill(Number(pid), 'SIGKILL');
    } catch {
      return;
    }
    await sleep(1);
  }
}

/** A sandbox has only a loopback of its own. Unix sockets, and a relay inside, carry what may cross. */
async function openRelay({ access, port, temp }: Plan, cleanup: AsyncDisposableStack) {
  if (!access && !port) return { mounts: [], command: [] };
  const folder = join(temp, 'sockets');
  await mkdir(folder);
  // A socket's path may have 107 bytes, and this name for the folder is always short.
  const short = `/proc/self/fd/${cleanup.use(await open(folder)).fd}`;
  const inside = join(INSIDE, 'sockets');
  const routes: Routes = { outward: [] };

  if (access) {
    cleanup.use(await listen(createProxy(access, explain), { path: join(short, 'proxy') }));
    routes.outward.push({ host: '127.0.0.1', port: PROXY_PORT, path: join(inside, 'proxy') });
    const local = new Map(access.endpoints.filter(({ host }) => isLoopback(host)).map((each) => [each.port, each]));
    for (const target of local.values()) {
      const name = `${target.port}`;
      const server = createServer(STREAMING, (client) => splice(client, dial(target, access)));
      cleanup.use(await listen(server, { path: join(short, name) }));
      for (const host of new Set(['127.0.0.1', '::1', ...(target.host.startsWith('127.') ? [target.host] : [])])) {
        routes.outward.push({ host, port: target.port, path: join(inside, name) });
      }
    }
  }
  if (port) {
    const server = createServer(STREAMING, (client) => splice(client, connectInside(join(folder, 'server'))));
    cleanup.use(await listen(server, { host: '127.0.0.1', port }));
    routes.inward = { path: join(inside, 'server'), port };
  }

  const [relay = '', sockets = ''] = ['relay', 'sockets'].map((name) => siblingModule(import.meta.url, name));
  const code = [relay, sockets].flatMap((file) => ['--ro-bind', file, join(INSIDE, basename(file))]);
  return {
    mounts: ['--bind', folder, inside, ...code],
    command: [process.execPath, join(INSIDE, basename(relay)), JSON.stringify(routes)],
  };
}

/** The step could put a symlink to one of the host's sockets in this place, so none is followed. */
async function connectInside(path: string) {
  await using file = await open(path, O_PATH | constants.O_NOFOLLOW);
  if (!(await file.stat()).isSocket()) throw new Error(`${path} is not a socket`);
  return await connected(connect({ path: `/proc/self/fd/${file.fd}`, ...STREAMING }));
}
