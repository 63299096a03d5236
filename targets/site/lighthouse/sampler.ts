import { fork } from 'node:child_process';
import { once } from 'node:events';
import { getCompileCacheDir } from 'node:module';
import { LastingFailure, PawlError } from '../../../domain/reasons.ts';
import { tail } from '../../../domain/text.ts';
import { siblingModule } from '../../../platform/files.ts';
import { mishapIn, unmeasurable } from './failures.ts';
import type { Reading, Reply, SampleRequest } from './protocol.ts';

/** Long enough to span an agent's turn. */
const IDLE_MS = 10 * 60_000;
const START_MS = 3 * 60_000;
/** Bounds whatever Lighthouse and Chrome leak from one run to the next. */
const SAMPLES_A_PROCESS = 300;
/** How often a sample is taken before a mishap counts against the page. */
const TRIES = 3;

function startChild(cert: string) {
  // In a group of its own, Ctrl-C reaches only the worker, which then cancels in good order.
  const child = fork(siblingModule(import.meta.url, 'child'), [cert], {
    execArgv: [],
    env: { ...process.env, NODE_COMPILE_CACHE: getCompileCacheDir() },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const death = new AbortController();
  let output = '';
  const keep = (text: unknown) => {
    output = tail(output + text, 2000);
  };
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', keep).on('error', keep);
  child.on('error', (error) => death.abort(error));
  child.on('close', (code, signal) =>
    death.abort(new Error(`Lighthouse's process ended (${signal ?? code}). ${output}`)),
  );
  const dead = once(death.signal, 'abort');

  /** The next reply. Rejects with the reason of `signal`, or when the process ends. */
  async function next(signal: AbortSignal): Promise<Reply> {
    const ended = AbortSignal.any([signal, death.signal]);
    const [reply] = await once(child, 'message', { signal: ended }).catch((error) =>
      Promise.reject(ended.reason ?? error),
    );
    return reply;
  }

  return {
    samples: 0,
    isAlive: () => child.connected,
    next,
    send: (request: SampleRequest) => child.send(request),
    /** Lighthouse has no clean way to stop. The browser goes with the process. */
    async kill() {
      child.kill('SIGKILL');
      await dead;
    },
  };
}

/** Runs Lighthouse in a child process that stays warm between samples, and is replaced after any trouble. */
export function createSampler(idleMs = IDLE_MS) {
  let child: ReturnType<typeof startChild> | undefined;
  let idle: NodeJS.Timeout | undefined;

  async function close() {
    clearTimeout(idle);
    const closing = child;
    child = undefined;
    await closing?.kill();
  }

  async function exchange(request: SampleRequest, timeoutMs: number, signal: AbortSignal): Promise<Reply> {
    if (!child?.isAlive() || child.samples >= SAMPLES_A_PROCESS) await close();
    const current = child ?? startChild(request.site.cert);
    child = current;
    if (current.samples++ === 0) {
      const reply = await current.next(AbortSignal.any([signal, AbortSignal.timeout(START_MS)]));
      if (reply.kind !== 'ready') return reply;
    }
    const deadline = new AbortController();
    const cause = `one sample took more than ${timeoutMs / 1000} s. Raise fitness.lighthouse.timeout if it is just slow.`;
    using _timer = setTimeout(() => deadline.abort(unmeasurable(request.page, cause)), timeoutMs);
    current.send(request);
    return await current.next(AbortSignal.any([signal, deadline.signal]));
  }

  /** One at a time. The death of the process or its browser is a plain error, as another try may well succeed. */
  async function sample(
    request: SampleRequest,
    timeoutMs: number,
    signal: AbortSignal,
    tries = TRIES,
  ): Promise<Reading> {
    signal.throwIfAborted();
    clearTimeout(idle);
    const reply = await exchange(request, timeoutMs, signal).catch(async (error) => {
      await close();
      throw error;
    });
    idle = setTimeout(close, idleMs).unref();
    if (reply.kind === 'reading') return reply.reading;
    if (reply.kind === 'ready') throw new Error("Lighthouse's process answered out of turn.");
    const mishap = mishapIn(reply.reason.message);
    if (reply.spent || mishap) await close();
    if (!mishap || tries === 1)
      throw new (reply.isLasting ? LastingFailure : PawlError)(reply.reason.code, reply.reason.message);
    const { warnings, ...reading } = await sample(request, timeoutMs, signal, tries - 1);
    return { ...reading, warnings: [...warnings, `${request.page}: a sample was taken again after ${mishap}.`] };
  }

  return { sample, close };
}
