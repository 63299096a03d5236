import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { execa } from 'execa';
import type { Launch } from './sandbox.ts';

export type Started = Awaited<ReturnType<typeof startOnPipes>>;

/** Node's own pipes are sockets, on which `echo >/dev/stderr` and `cat /dev/stdin` fail. These are real ones. */
export async function startOnPipes(launch: Launch, input: string, temp: string, cleanup: AsyncDisposableStack) {
  const [inPath = '', outPath = '', errPath = ''] = ['stdin', 'stdout', 'stderr'].map((name) => join(temp, name));
  await Promise.all([
    writeFile(inPath, input),
    execa('/bin/sh', ['-c', 'command -p mkfifo "$@"', 'sh', outPath, errPath]),
  ]);
  function reader(path: string) {
    const socket = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
    return cleanup.adopt(socket, () => void socket.destroy());
  }
  const [stdout, stderr] = [reader(outPath), reader(errPath)];
  await using theirs = new AsyncDisposableStack();
  const descriptor = async (path: string, flags: string) => theirs.use(await open(path, flags)).fd;
  const files = [await descriptor(inPath, 'r'), await descriptor(outPath, 'w'), await descriptor(errPath, 'w')];
  const [program = '', ...args] = launch.argv;
  const stdio = [...files, ...Array<'pipe'>(launch.pipes).fill('pipe')];
  const child = spawn(program, args, { env: launch.env, cwd: launch.cwd, detached: true, stdio });
  await once(child, 'spawn');
  const pipes = child.stdio.slice(files.length) as Duplex[];
  // A pipe is reset when the other side dies with something unread.
  for (const pipe of pipes) pipe.on('error', () => {});
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
  return { stdout, stderr, exited, ...launch.handleOf(pipes) };
}
