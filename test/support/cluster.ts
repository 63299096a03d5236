import { globSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findTool } from '../../platform/tools.ts';
import { connectTemporal } from '../../workers/temporal.ts';
import { counter, set } from './counter.ts';
import { folder } from './files.ts';
import { BIN, pawlAt, until } from './pawl.ts';
import { startSeaweed } from './seaweed.ts';

/** One Temporal and one SeaweedFS, for machines that share nothing else. */
export async function startCluster() {
  await using stack = new AsyncDisposableStack();
  const starting = [
    startSeaweed().then((started) => stack.use(started)),
    connectTemporal(folder()).then((connected) => stack.use(connected)),
  ] as const;
  // If one fails, the other must be on the stack before that is disposed.
  await Promise.allSettled(starting);
  const [seaweed, temporal] = await Promise.all(starting);
  const env = { ...seaweed.env, TEMPORAL_ADDRESS: temporal.connectionOptions.address };
  const resources = stack.move();

  /**
   * A worker with a home, a state folder and locks of its own. With `blindTo`, on Linux, it finds that folder empty,
   * and has a host name of its own.
   */
  async function worker(args: string[], blindTo?: string) {
    const pawl = pawlAt(env);
    const command = [process.execPath, BIN, 'worker', ...args];
    if (blindTo && process.platform === 'linux') {
      const apart = ['--tmpfs', blindTo, '--unshare-uts', '--hostname', crypto.randomUUID()];
      command.unshift(String(findTool('bwrap')), '--dev-bind', '/', '/', '--die-with-parent', ...apart);
    }
    const [program = '', ...rest] = command;
    const child = execa(program, rest, { env: pawl.env, extendEnv: false, reject: false, all: true });
    async function kill() {
      child.kill('SIGKILL');
      await child;
    }
    resources.defer(kill);
    await new Promise((resolve, reject) => {
      child.all.on('data', (chunk) => String(chunk).includes('pawl is ready') && resolve(undefined));
      child.then(({ all }) => reject(new Error(`The worker ended: ${all}`)));
    });
    return {
      ...pawl,
      /** For good: it is killed, and its state folder deleted. */
      async [Symbol.asyncDispose]() {
        await kill();
        rmSync(pawl.home, { recursive: true, force: true, maxRetries: 5 });
      },
    };
  }

  return { env, worker, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

const HOLD = 'touch held; until [ -e go ]; do sleep 0.1; done; rm held go';

/** The verdicts of `sixCandidates`, on one machine or many. */
export const VERDICTS = [
  'kept improved',
  'discarded regression',
  'kept improved',
  'kept improved',
  'discarded check-failed',
  'kept improved',
];

/** A project with a builder for six candidates. With `holding`, the fourth waits until it is told to go on. */
export const sixCandidates = (holding: boolean, config = {}, files = {}) =>
  counter(
    [
      set(90),
      set(95),
      `${set(80)}; echo 3 > src/third`,
      `${holding ? HOLD : ':'}; ${set(70)}`,
      'touch src/bad',
      set(60),
    ],
    { checks: ['test ! -e src/bad'], ...config },
    files,
  );

/** Three workers run an `evolve`. The one that is drafting its fourth candidate is removed for good. */
export async function loseAWorker(cluster: Awaited<ReturnType<typeof startCluster>>, id: string) {
  const repo = sixCandidates(true);
  const others = ['--queues', 'pawl-agent,pawl-measure'];
  await using _host = await cluster.worker(['--queues', 'pawl']);
  await using second = await cluster.worker(others, repo);
  await using third = await cluster.worker(others, repo);
  const user = pawlAt(cluster.env);
  const evolving = user.run(['evolve', '--repo', repo, '--iterations', '6', '--id', id, '--json']);
  const holder = (workers) =>
    until(() => {
      for (const worker of workers)
        for (const held of globSync('work/*/*/tree/held', { cwd: worker.home })) return { worker, held };
      throw new Error('No worker has the fourth candidate.');
    });

  const lost = await holder([second, third]);
  await lost.worker[Symbol.asyncDispose]();
  const { worker, held } = await holder([second, third]);
  writeFileSync(join(worker.home, held, '../go'), '');
  const { failed, stdout, stderr } = await evolving;
  if (failed) throw new Error(stderr);
  await user.run(['approve', id, '--apply'], { reject: true });
  return { repo, record: JSON.parse(stdout) };
}
