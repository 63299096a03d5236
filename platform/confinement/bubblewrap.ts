import { readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { unlessThrown } from '../errors.ts';
import { findTool } from '../tools.ts';
import { INSIDE, openBridge, PROXY_PORT } from './bridge.ts';
import { mountArguments, systemSecrets } from './mounts.ts';
import { realPaths } from './paths.ts';
import { OPT_OUT, type Sandbox, type StepHandle } from './sandbox.ts';

const ISOLATION = '--unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session'.split(' ');
const KERNEL = '--proc /proc --dev /dev'.split(' ');
/**
 * Root without capabilities trips tools up (tar tries to change owners, Codex cannot nest its sandbox), so it gets
 * another id. To the kernel it is still root, which may change settings in /proc/sys unless that is read-only.
 */
const FOR_ROOT = process.getuid?.() === 0 ? '--uid 65534 --gid 65534 --ro-bind /proc/sys /proc/sys'.split(' ') : [];

/**
 * Runs before bubblewrap. It makes the step the kernel's first choice when memory runs out, before the worker or
 * Temporal. And since --die-with-parent misses a death during the set-up, it leaves a guard: that reads the sandbox's
 * pid from descriptor 4, and kills it if pawl's end closes without a second line.
 */
const BEFORE = `{ echo 1000 >/proc/self/oom_score_adj; } 2>&-
{ read -r pid; read -r _ || kill -s KILL $pid 0; } <&4 >&- 2>&- 3>&- 5>&- &
exec "$@" 4>&-`;

/**
 * Runs first in the sandbox, and waits on descriptor 5 until the guard has the pid. A fork bomb can outrun the gauge,
 * so the kernel gets a limit too: set in here, it counts the step's processes alone. Bash calls it -u, and dash -p.
 */
const inside = (processes: number) => `{ ulimit -u ${2 * processes} || ulimit -p ${2 * processes}; } 2>&-
read -r _ <&5 && exec "$@" 5>&-`;

const through = (script: string) => ['/bin/sh', '-c', script, 'sh'];

export async function openBubblewrap(): Promise<Sandbox> {
  const bwrap = await workingBubblewrap();
  const covered = [...systemSecrets(), homedir(), tmpdir()];

  return async (plan, cleanup) => {
    const bridge = await openBridge(plan, cleanup);
    const home = join(INSIDE, 'home');
    const args = [
      ...ISOLATION,
      ...['--bind', join(plan.temp, 'tmp'), '/tmp', '--bind', join(plan.temp, 'home'), home, ...KERNEL],
      ...FOR_ROOT,
      ...bridge.mounts,
      ...mountArguments(plan, realPaths(covered)),
      ...['--info-fd', '3', '--chdir', plan.cwd, '--'],
      ...[...through(inside(plan.maxProcesses)), ...bridge.command, ...plan.argv],
    ];
    // Variables travel in bubblewrap's own environment: with --setenv, every user could read them in its arguments.
    const env = plan.env({ home, tmp: '/tmp', proxy: plan.access && `http://127.0.0.1:${PROXY_PORT}` });
    return { argv: [...through(BEFORE), bwrap, ...args], env, pipes: 3, handleOf };
  };
}

function handleOf(pipes: Duplex[]): StepHandle {
  const [info, guard, go] = pipes as [Duplex, Duplex, Duplex];
  const dismissed = finished(guard.resume()).catch(() => {});
  const first = text(info)
    .catch(() => '')
    .then((json) => {
      const [, pid = ''] = json.match(/"child-pid": (\d+)/) ?? [];
      guard.write(`${pid}\n`, () => go.resume().end('\n'));
      return pid;
    });
  return {
    async root() {
      const root = `/proc/${await first}/root`;
      // Until the sandbox is set up, this is still the host's root, in whose /proc this process finds itself.
      return unlessThrown(() => readlinkSync(join(root, 'proc/self'))) ? undefined : root;
    },
    async kill() {
      const pid = await first;
      if (pid) await killNamespace(pid);
      guard.end('\n');
      await dismissed;
    },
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
      'A container needs --security-opt seccomp=deploy/seccomp.json, apparmor=unconfined and systempaths=unconfined: see docs/reference/deploy.md.',
      OPT_OUT,
    ].join('\n'),
  );
}

/** The first process of a namespace becomes a zombie only after the kernel has ended all the others. */
async function killNamespace(pid: string) {
  const alive = async () => /\(bwrap\) [^ZX]/.test(await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => ''));
  while (await alive()) {
    if (!unlessThrown(() => process.kill(Number(pid), 'SIGKILL'))) return;
    await sleep(1);
  }
}
