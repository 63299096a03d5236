import { addAbortListener } from 'node:events';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Gauge } from './limits.ts';
import { createMasker, type Masker } from './masker.ts';
import { keepTail, readLines } from './output.ts';
import type { Started } from './start.ts';
import type { Ending, Step } from './types.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Only an unconfined step can leave a process that holds its pipes after the kill. */
const DRAIN_MS = 5000;
const GAUGE_EVERY_MS = 1000;
/** As with `timeout` and `docker run`: the supervisor's own status, and none that a signal gives. */
const EXCEEDED_STATUS = 125;

interface Oversight {
  masker: Masker;
  gauge: Gauge;
  /** Ends the step as its timeout does. */
  deadline?: AbortSignal;
}

/** Resolves at the first excess. The last look is after the step's end, so a quick one cannot fill the disk unseen. */
async function watch(gauge: Gauge, ended: Promise<unknown>) {
  const over = new AbortController();
  void ended.then(() => over.abort());
  for (;;) {
    const isLast = await sleep(GAUGE_EVERY_MS, false, { signal: over.signal }).catch(() => true);
    const exceeded = await gauge();
    if (exceeded || isLast) return exceeded;
  }
}

/** Follows a step to its end, its deadline, a limit or its abort. */
export async function supervise(started: Started, step: Step, { masker, gauge, deadline }: Oversight): Promise<Ending> {
  const { stdout, stderr, exited, kill } = started;
  using cleanup = new DisposableStack();
  const outMasker = step.parsed ? createMasker() : masker;
  const [out, err] = [keepTail(stdout, outMasker), keepTail(stderr, masker)];
  const interrupted = Promise.withResolvers<undefined>();
  const interrupt = () => interrupted.resolve(undefined);
  const drained = Promise.all([
    step.onLine ? readLines(stdout, outMasker, step.onLine) : finished(stdout),
    finished(stderr),
  ]);
  drained.catch(interrupt);
  const watched = watch(gauge, exited);
  watched.then(interrupt, interrupt);

  cleanup.use(setTimeout(interrupt, Math.min(step.timeoutMs, LONGEST_TIMER_MS)));
  for (const signal of [step.signal, deadline]) if (signal) cleanup.use(addAbortListener(signal, interrupt));
  const early = await Promise.race([exited, interrupted.promise]);

  await kill();
  const status = await exited;
  const tooLong = new Promise((resolve) => cleanup.use(setTimeout(() => setImmediate(resolve), DRAIN_MS)));
  await Promise.race([drained, tooLong]);
  const exceeded = await watched;
  if (exceeded)
    return { exitCode: EXCEEDED_STATUS, timedOut: false, exceeded, stdout: out(), stderr: `${err()}\n${exceeded}\n` };
  // No kill gives status 0, so that step had finished too, although the news of it came second.
  const isOver = early !== undefined || status === 0;
  if (!isOver) step.signal?.throwIfAborted();
  return { exitCode: isOver ? status : null, timedOut: !isOver, stdout: out(), stderr: err() };
}
