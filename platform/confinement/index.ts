import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { type Secrets, secretsInVariables } from '../../domain/credentials.ts';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import { assertRoom } from '../disk.ts';
import { removeTree } from '../files.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { variablesNamed } from './environment.ts';
import { unconfined } from './host.ts';
import { createGauge } from './limits.ts';
import { createMasker } from './masker.ts';
import { createPlanner, type PlannerOptions } from './plan.ts';
import { OPT_OUT, type Sandbox } from './sandbox.ts';
import { serve } from './serve.ts';
import { startOnPipes } from './start.ts';
import { supervise } from './supervise.ts';
import { createTraffic } from './traffic.ts';
import type { Confinement, Step, StepResult } from './types.ts';

interface Options extends PlannerOptions {
  /** Further credentials to mask. */
  secrets: string[];
  /** Values that are masked too, but may be harmless. */
  settings?: string[];
  /** Each step's private folder is made here. */
  tempRoot: string;
}

async function openSandbox(): Promise<Sandbox> {
  if (process.platform === 'linux') return openBubblewrap();
  if (process.platform === 'darwin') return (await import('./seatbelt.ts')).openSeatbelt();
  throw new PawlError(
    'missing-tool',
    `pawl confines steps on Linux and macOS only. On Windows, run it in WSL 2. ${OPT_OUT}`,
  );
}

/** Why steps cannot be confined on this machine, with the remedy. */
export const confinementProblem = (): Promise<Reason | undefined> =>
  openSandbox().then(
    () => undefined,
    (error) => (error instanceof PawlError ? error.reason : Promise.reject(error)),
  );

export function createConfinement({ config, hidden, secrets, settings = [], tempRoot }: Options): Confinement {
  const masker = createMasker();
  function learn(found: Secrets) {
    masker.add(found.credentials);
    masker.addSettings(found.settings);
  }
  learn({ credentials: secrets, settings });
  learn(secretsInVariables(variablesNamed(config.env)));
  let sandbox = config.enabled ? undefined : unconfined;
  let planner: ReturnType<typeof createPlanner> | undefined;

  async function run(step: Step, port?: number, deadline?: AbortSignal): Promise<StepResult> {
    step.signal?.throwIfAborted();
    learn(secretsInVariables(step.secrets ?? {}));
    sandbox ??= await openSandbox();
    await using cleanup = new AsyncDisposableStack();
    await mkdir(tempRoot, { recursive: true });
    const temp = cleanup.adopt(await realpath(await mkdtemp(join(tempRoot, 'step-'))), removeTree);
    planner ??= createPlanner({ config, hidden: [...hidden, tempRoot] });
    const traffic = createTraffic();
    const plan = await planner(step, temp, traffic.witness, port);
    const gauge = createGauge(plan, config);
    const started = await startOnPipes(await sandbox(plan, cleanup), step.stdin ?? '', temp, cleanup);
    const ending = await supervise(started, step, { masker, deadline, gauge: () => gauge(started) });
    if (ending.exitCode !== 0 && !ending.exceeded) await assertRoom(temp);
    return traffic.addTo(ending, masker.mask);
  }

  return {
    run: (step) => run(step),
    mask: masker.mask,
    maskCredentials: masker.maskCredentials,
    holdsCredential: masker.holdsCredential,
    serve: (step) => serve((port, deadline) => run(step, port, deadline)),
  };
}
