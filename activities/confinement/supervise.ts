import { addAbortListener, once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { execa } from 'execa';
import type { Masker } from './masker.ts';
import { keepTail, readLines } from './output.ts';
import type { Started } from './sandbox.ts';
import type { Step, StepResult } from './types.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Only an unconfined step can leave a process that holds its pipes after the kill. */
const DRAIN_MS = 5000;

/** Node's own pipes are sockets, on which `echo >/dev/stderr` and `cat /dev/stdin` fail. These are real ones. */
async function startOnPipes(
  start: (stdio: number[]) => Started,
  input: string,
  temp: string,
  cleanup: AsyncDisposableStack,
) {
  const [inPath = '', outPath = '', errPath = ''] = ['stdin', 'stdout', 'stderr'].map((name) => join(temp, name));
  await Promise.all([
    writeFile(inPath, input),
    execa('/bin/sh', ['-c', 'command -p mkfifo "$@"', 'sh', outPath, errPath]),
  ]);
  const reader = (path: string) =>
    cleanup.adopt(
      new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false }),
      (socket) => void socket.destroy(),
    );
  const [stdout, stderr] = [reader(outPath), reader(errPath)];
  await using theirs = new AsyncDisposableStack();
  const stdio = [
    theirs.use(await open(inPath)),
    theirs.use(await open(outPath, 'w')),
    theirs.use(await open(errPath, 'w')),
  ];
  const { child, kill } = start(stdio.map(({ fd }) => fd));
  const exited = once(child, 'exit');
  await once(child, 'spawn').catch(() => exited);
  return { stdout, stderr, exited, kill };
}

interface Oversight {
  temp: string;
  masker: Masker;
  /** Ends the step as its timeout does. */
  deadline?: AbortSignal;
}

/** Runs a prepared step to its end, its deadline or its abort. */
export async function supervise(
  start: (stdio: number[]) => Started,
  step: Step,
  { temp, masker, deadline }: Oversight,
): Promise<StepResult> {
  await using cleanup = new AsyncDisposableStack();
  const { stdout, stderr, exited, kill } = await startOnPipes(start, step.stdin ?? '', temp, cleanup);
  const [out, err] = [keepTail(stdout, masker), keepTail(stderr, masker)];
  const interrupted = Promise.withResolvers<undefined>();
  const interrupt = () => interrupted.resolve(undefined);
  const drained = Promise.all([
    step.onLine ? readLines(stdout, masker, step.onLine) : finished(stdout),
    finished(stderr),
  ]);
  drained.catch(interrupt);

  cleanup.use(setTimeout(interrupt, Math.min(step.timeoutMs, LONGEST_TIMER_MS)));
  for (const signal of [step.signal, deadline]) if (signal) cleanup.use(addAbortListener(signal, interrupt));
  const exit = await Promise.race([exited, interrupted.promise]);

  await kill();
  const [status] = await exited;
  // No kill gives status 0, so that step had finished too, although the news of it came second.
  const isOver = exit !== undefined || status === 0;
  await Promise.race([
    drained,
    new Promise((resolve) => cleanup.use(setTimeout(() => setImmediate(resolve), DRAIN_MS))),
  ]);
  if (!isOver) step.signal?.throwIfAborted();
  return { exitCode: isOver ? status : null, timedOut: !isOver, stdout: out(), stderr: err() };
}
