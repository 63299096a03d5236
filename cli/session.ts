import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { pawlHome } from '../config/home.ts';
import type { Queue } from '../domain/queues.ts';
import { sweepBrowserHomes } from '../platform/browser/homes.ts';
import { sweepScratch } from '../platform/checkouts/scratch.ts';
import { reportingWaits } from '../platform/locks.ts';
import { openStore } from '../platform/store/index.ts';
import { unservedQueues } from '../workers/presence.ts';
import { connectTemporal } from '../workers/temporal.ts';
import { printRow } from './terminal.ts';

/** A standing worker that is only restarting, or waking, has keys and a machine that this command may lack. */
const GRACE_MS = 15_000;

export type Session = Awaited<ReturnType<typeof connect>>;

/** How a standing worker is set up. */
export interface Service {
  slots?: number;
  /** Where Prometheus metrics are served. */
  metrics?: string;
}

/** The variables that a worker reads a path from, which may be relative. */
const PATH_VARIABLES = ['PAWL_HOME', 'PAWL_LOCKS', 'TMPDIR', 'CODEX_HOME', 'NPM_CONFIG_USERCONFIG', 'CHROME_PATH'];

/** A process can start no program once its folder is renamed or removed, and a run must outlast that. */
function leaveWorkingFolder(home: string) {
  for (const name of PATH_VARIABLES) {
    const path = process.env[name];
    // A browser may be given by its name.
    if (path && (name !== 'CHROME_PATH' || path.includes('/'))) process.env[name] = resolve(path);
  }
  process.chdir(home);
}

/** A command's connection to Temporal and the store, and the workers that it runs. Disposing of it stops them all. */
export function openSession() {
  const told = new Set<string>();
  function onWait({ what }: { what: string }) {
    if (!told.has(what)) printRow('blocked', `This command waits for ${what}.`, 'yellow', process.stderr);
    told.add(what);
  }
  return reportingWaits({ onWait }, connect);
}

async function connect() {
  const home = pawlHome();
  const store = await openStore(home);
  const asked = Promise.withResolvers<void>();
  const interruption = new AbortController();
  const serving = new Set<Queue>();
  const lastServed = new Map<Queue, number>();
  const failures = Promise.withResolvers<never>();
  /** Workers start one after another, and the session ends only after one that is starting. */
  const inTurn = pLimit(1);
  let closing = false;
  let hasRuntime = false;

  // What a crash has left goes even if this command needs no worker: it may be what fills the disk.
  await Promise.all([sweepScratch(home), sweepBrowserHomes()]);
  const stack = new AsyncDisposableStack();
  // Without a server there is no worker either, so this command's own loads while the server starts.
  const temporal = stack.use(await connectTemporal(home, () => void import('../workers/worker.ts').catch(() => {})));
  function onSignal() {
    if (closing) return interruption.abort();
    asked.resolve();
    temporal.hangUp();
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, onSignal);

  async function serve(queues: Queue[], standing: boolean, { metrics, ...options }: Service & { only?: string }) {
    if (queues.length === 0 || closing) return;
    leaveWorkingFolder(home);
    const [{ installRuntime }, { startWorker }] = await Promise.all([
      import('../workers/runtime.ts'),
      import('../workers/worker.ts'),
    ]);
    if (!hasRuntime) await installRuntime(standing, metrics);
    hasRuntime = true;
    const worker = stack.use(
      await startWorker(temporal, { home, queues, standing, ...options, interrupted: interruption.signal }),
    );
    for (const queue of queues) serving.add(queue);
    worker.stopped.catch(failures.reject);
  }

  return {
    home,
    temporal,
    client: temporal.client,
    store,
    /** Resolves on Ctrl-C or another request to stop, and rejects if a worker fails. */
    stopRequested: Promise.race([asked.promise, failures.promise]),
    /** Cuts this process's steps short. Temporal gives them to the next worker. */
    interrupt: () => interruption.abort(),
    /** Serves these queues for all comers, until the session ends. It resolves once other commands can see that. */
    async serve(queues: Queue[], service: Service = {}) {
      await serve(queues, true, service);
      while ((await unservedQueues(temporal, queues).catch(() => [])).length > 0)
        await Promise.race([sleep(20), failures.promise]);
    },
    /** Serves those of these queues that have no worker, for the sake of one workflow. */
    async ensureWorker(queues: Queue[], workflowId?: string) {
      const unserved = await unservedQueues(temporal, queues);
      const now = performance.now();
      for (const queue of queues) if (!unserved.includes(queue)) lastServed.set(queue, now);
      const isDeserted = (queue: Queue) => !serving.has(queue) && now - (lastServed.get(queue) ?? -Infinity) > GRACE_MS;
      await inTurn(() => serve(unserved.filter(isDeserted), false, { only: workflowId }));
    },
    /** Steps under way are finished first, unless Ctrl-C is pressed. */
    [Symbol.asyncDispose]() {
      closing = true;
      return inTurn(() => stack.disposeAsync());
    },
  };
}
