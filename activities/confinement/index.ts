import { once } from 'node:events';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import getPort from 'get-port';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import { targetOf } from './addresses.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { variablesNamed } from './environment.ts';
import { createMasker, type Masker } from './masker.ts';
import { keepTail, readLines } from './output.ts';
import { createPlanner, type PlannerOptions } from './plan.ts';
import { createProxy, hangUp } from './proxy.ts';
import type { Sandbox, Started } from './sandbox.ts';
import { listen } from './sockets.ts';
import type { Confinement, Step, StepResult } from './types.ts';

interface Options extends PlannerOptions {
  /** Further values to mask. */
  secrets: string[];
  /** Each step's private folder is made here. */
  tempRoot: string;
}

async function openSandbox(): Promise<Sandbox> {
  return openBubblewrap();
}

/** Why steps cannot be confined on this machine, with the remedy. */
export const checkConfinement = (): Promise<Reason | undefined> =>
  openSandbox().then(
    () => undefined,
    (error) => (error instanceof PawlError ? error.reason : Promise.reject(error)),
  );

export function createConfinement({ config, hidden, secrets, tempRoot }: Options): Confinement {
  const masker = createMasker();
  masker.add([...secrets, ...Object.values(variablesNamed(config.env))]);
  let sandbox: Promise<Sandbox> | undefined;
  let planner: ReturnType<typeof createPlanner> | undefined;

  async function run(step: Step, port?: number): Promise<StepResult> {
    step.signal?.throwIfAborted();
    masker.add(Object.values(step.secrets ?? {}));
    sandbox ??= openSandbox();
    const start = await sandbox;
    await using cleanup = new AsyncDisposableStack();
    await mkdir(tempRoot, { recursive: true });
    const temp = cleanup.adopt(await realpath(await mkdtemp(join(tempRoot, 'step-'))), remove);
    planner ??= createPlanner({ config, hidden: [...hidden, tempRoot] });
    return await supervise(await start(await planner(step, temp, port), cleanup), step, masker);
  }

  return {
    run: (step) => run(step),
    mask: masker.mask,

    async serve(step) {
      const port = await getPort({ host: '127.0.0.1' });
      const origin = `http://127.0.0.1:${port}`;
      const stop = new AbortController();
      const signal = AbortSignal.any([stop.signal, ...(step.signal ? [step.signal] : [])]);
      const ended = run({ ...step, signal }, port);
      const settled = ended.finally(() => stop.abort()).catch(() => {});
      if (await answers(origin, signal)) {
        return {
          origin,
          async [Symbol.asyncDispose]() {
            stop.abort();
            await settled;
          },
        };
      }
      const { timedOut, exitCode, stdout, stderr } = await ended;
      const what = timedOut ? 'ran out of time' : `exited with status ${exitCode}`;
      throw new PawlError(
        'unmeasurable',
        `The server ${what} before it answered on $PORT. It must listen on that port and stay in the foreground. Its output:\n${(stdout + stderr).slice(-4000)}`,
      );
    },

    async browserProxy() {
      const proxy = createProxy({ outside: true, endpoints: config.endpoints.map(targetOf) }, hangUp);
      const listening = await listen(proxy, { host: '127.0.0.1', port: 0 });
      return { ...listening, origin: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
    },
  };
}

async function supervise({ child, kill }: Started, step: Step, masker: Masker): Promise<StepResult> {
  const [stdout, stderr] = [keepTail(child.stdout, masker), keepTail(child.stderr, masker)];
  const closed = once(child, 'close');
  const lines = step.onLine && readLines(child.stdout, masker, step.onLine);
  // A program need not read its input.
  child.stdin.on('error', () => {}).end(step.stdin);

  const interrupted = Promise.withResolvers<'interrupted'>();
  const interrupt = () => interrupted.resolve('interrupted');
  using _timer = setTimeout(interrupt, Math.min(step.timeoutMs, 2 ** 31 - 1));
  step.signal?.addEventListener('abort', interrupt);
  if (step.signal?.aborted) interrupt();
  lines?.catch(interrupt);
  const timedOut = (await Promise.race([once(child, 'exit'), closed, interrupted.promise])) === 'interrupted';
  step.signal?.removeEventListener('abort', interrupt);

  await kill();
  await Promise.all([closed, lines]);
  step.signal?.throwIfAborted();
  return { exitCode: timedOut ? null : child.exitCode, timedOut, stdout: stdout(), stderr: stderr() };
}

/** Waits for an HTTP answer of any kind. False if the signal comes first. */
async function answers(origin: string, signal: AbortSignal): Promise<boolean> {
  while (!signal.aborted) {
    const response = await fetch(origin, { signal, redirect: 'manual' }).catch(() => sleep(25));
    if (response) {
      await response.body?.cancel();
      return true;
    }
  }
  return false;
}

/** Go's module cache, for one, leaves folders that even their owner may not write. */
async function remove(dir: string) {
  await rm(dir, { recursive: true, force: true }).catch(async () => {
    await execa('chmod', ['-R', 'u+rwx', dir]);
    await rm(dir, { recursive: true, force: true });
  });
}
