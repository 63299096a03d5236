import { once } from 'node:events';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import { tail } from '../../domain/text.ts';
import { removeTree } from '../checkouts/scratch.ts';
import { assertRoom } from '../disk.ts';
import { targetOf } from './addresses.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { variablesNamed } from './environment.ts';
import { unconfined } from './host.ts';
import { createMasker } from './masker.ts';
import { createPlanner, type PlannerOptions } from './plan.ts';
import { hangUp, openProxy } from './proxy.ts';
import { OPT_OUT, type Sandbox } from './sandbox.ts';
import { supervise } from './supervise.ts';
import type { Confinement, Step, StepResult } from './types.ts';

interface Options extends PlannerOptions {
  /** Further values to mask. */
  secrets: string[];
  /** Each step's private folder is made here. */
  tempRoot: string;
}

const SERVER_START_MS = 120_000;

async function openSandbox(): Promise<Sandbox> {
  if (process.platform === 'linux') return openBubblewrap();
  if (process.platform === 'darwin') return (await import('./seatbelt.ts')).openSeatbelt();
  throw new PawlError(
    'missing-tool',
    `pawl confines steps on Linux and macOS only. On Windows, run it in WSL 2. ${OPT_OUT}`,
  );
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
  let sandbox = config.enabled ? undefined : unconfined;
  let planner: ReturnType<typeof createPlanner> | undefined;

  async function run(step: Step, port?: number, deadline?: AbortSignal): Promise<StepResult> {
    step.signal?.throwIfAborted();
    masker.add(Object.values(step.secrets ?? {}));
    sandbox ??= await openSandbox();
    await using cleanup = new AsyncDisposableStack();
    await mkdir(tempRoot, { recursive: true });
    const temp = cleanup.adopt(await realpath(await mkdtemp(join(tempRoot, 'step-'))), removeTree);
    planner ??= createPlanner({ config, hidden: [...hidden, tempRoot] });
    const start = await sandbox(await planner(step, temp, port), cleanup);
    const result = await supervise(start, step, { temp, masker, deadline });
    if (result.exitCode !== 0) await assertRoom(temp);
    return result;
  }

  return {
    run: (step) => run(step),
    mask: masker.mask,

    async serve(step) {
      const port = await getPort({ host: '127.0.0.1' });
      const origin = `http://127.0.0.1:${port}`;
      const deadline = new AbortController();
      const ended = run(step, port, deadline.signal);
      const settled = ended.finally(() => deadline.abort()).catch(() => {});
      using _timer = setTimeout(() => deadline.abort(), SERVER_START_MS);
      if (await answers(origin, deadline.signal)) {
        return {
          origin,
          async [Symbol.asyncDispose]() {
            deadline.abort();
            await settled;
          },
        };
      }
      const { timedOut, exitCode, stdout, stderr } = await ended;
      const what = timedOut ? 'ran out of time' : `exited with status ${exitCode}`;
      throw new PawlError(
        'unmeasurable',
        `The server ${what} before it answered on $PORT. It must listen on that port and stay in the foreground. Its output:\n${tail(stdout + stderr, 4000)}`,
      );
    },

    browserProxy: () => openProxy({ outside: true, endpoints: config.endpoints.map(targetOf) }, hangUp),
  };
}

/** Waits for an HTTP answer of any kind. False if the signal comes first. */
async function answers(origin: string, signal: AbortSignal): Promise<boolean> {
  while (!signal.aborted) {
    const request = get(origin, { signal, agent: false });
    const answered = await once(request, 'response').catch(() => sleep(25));
    request.on('error', () => {}).destroy();
    if (answered) return true;
  }
  return false;
}
