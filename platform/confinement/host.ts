import { join } from 'node:path';
import { siblingModule } from '../files.ts';
import { createProxy } from './proxy.ts';
import type { Plan, Sandbox } from './sandbox.ts';
import { listenOnLoopback } from './sockets.ts';

/** Wraps a step's command, given its variables and its proxy's port. */
type Wrap = (plan: Plan, env: Record<string, string>, proxyPort?: number) => Promise<string[]>;

/** Runs steps among the machine's own processes and on its loopback, with a clean environment and under a keeper. */
export const onHost =
  (wrap: Wrap): Sandbox =>
  async (plan, cleanup) => {
    const proxy = plan.access && cleanup.use(await listenOnLoopback(createProxy(plan.access)));
    const env = plan.env({ home: join(plan.temp, 'home'), tmp: join(plan.temp, 'tmp'), proxy: proxy?.origin });
    const argv = [process.execPath, siblingModule(import.meta.url, 'keeper'), ...(await wrap(plan, env, proxy?.port))];
    return { argv, env, cwd: plan.cwd, pipes: 1, handleOf: ([lifeline]) => ({ kill: () => void lifeline?.destroy() }) };
  };

export const unconfined = onHost(async ({ argv }) => argv);
