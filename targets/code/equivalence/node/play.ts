import { setImmediate as nextTurn } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import type { Call, Outcome, Value } from '../protocol.ts';
import { callable, decode, type Scene, Unavailable } from './decode.ts';
import { isObject, isThenable } from './objects.ts';

const MOST = { yielded: 500, callbacks: 200, printed: 20_000 };

export const now = performance.now.bind(performance);
const { setTimeout, clearTimeout } = globalThis;
const { cpuUsage } = process;

export function cpuMs() {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

const pending = () => process.getActiveResourcesInfo().length;

export interface Player {
  modules: Scene['modules'];
  read(value: unknown): Value;
  /** What has been printed since it was last asked. */
  takePrinted(): string;
}

async function drain(iterable: AsyncIterable<unknown>) {
  const items = [];
  for await (const item of iterable) if (items.push(item) >= MOST.yielded) break;
  return items.values();
}

const isAsyncIterator = (value: unknown): value is AsyncIterable<unknown> =>
  isObject(value) && Symbol.asyncIterator in value && 'next' in value;

/** Makes the calls of a case. It yields what it must wait for, so that all between two waits can be timed out. */
function* play(calls: Call[], { modules, read, takePrinted }: Player): Generator<PromiseLike<unknown>, Outcome[]> {
  const outcomes: Outcome[] = [];
  const pendingBefore = pending();
  let outcome: Outcome;
  const scene: Scene = {
    modules,
    results: new Map(),
    callbacks: 0,
    onCallback(args, isUnfaithful) {
      outcome.callbacks ??= [];
      if (outcome.callbacks.length < MOST.callbacks) outcome.callbacks.push(read(args));
      if (isUnfaithful) outcome.isUnfaithful = true;
    },
  };

  for (const [step, call] of calls.entries()) {
    outcome = { value: { kind: 'unavailable' } };
    outcomes.push(outcome);
    let args: unknown[] = [];
    let isPromised = false;
    const settled = (value: unknown) => (isPromised ? { kind: 'promise', items: [read(value)] } : read(value));
    try {
      const make = callable(call, scene);
      let result: unknown;
      const until = call.repeatMs && cpuMs() + call.repeatMs;
      do {
        args = call.args.map((arg) => decode(arg, scene));
        result = make(args);
      } while (until && cpuMs() < until && !isThenable(result));
      isPromised = isThenable(result);
      if (isThenable(result)) result = yield result;
      if (isAsyncIterator(result)) [isPromised, result] = [true, yield drain(result)];
      scene.results.set(step, result);
      outcome.value = settled(result);
    } catch (error) {
      if (!(error instanceof Unavailable)) Object.assign(outcome, { value: settled(error), isThrown: true });
    }
    if (args.some(isObject)) outcome.args = read(args);
    outcome.printed = takePrinted().slice(0, MOST.printed) || undefined;
  }

  // A callback may be called after its function has returned.
  if (scene.callbacks > 0) {
    do yield nextTurn();
    while (pending() > pendingBefore + 1);
  }
  for (const [step, result] of scene.results) {
    const earlier = outcomes[step] as Outcome;
    if (step === calls.length - 1 || !isObject(result) || 'next' in result) continue;
    const later = read(result);
    if (JSON.stringify(later) !== JSON.stringify(earlier.value)) earlier.later = later;
  }
  return outcomes;
}

const context = createContext({});
const resume = new Script('resume()');

/** The outcome of each call, or undefined if they took too long. */
export async function playWithin(limitMs: number, calls: Call[], player: Player): Promise<Outcome[] | undefined> {
  const steps = play(calls, player);
  const deadline = now() + limitMs;
  context.resume = () => steps.next();
  for (;;) {
    let step: ReturnType<typeof steps.next>;
    try {
      // Only `vm` can end a loop that never yields.
      step = resume.runInContext(context, { timeout: Math.max(1, Math.ceil(deadline - now())) });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
      throw error;
    }
    if (step.done) return step.value;
    let timer: NodeJS.Timeout | undefined;
    const next = await Promise.race([
      Promise.resolve(step.value).then(
        (value) => () => steps.next(value),
        (error) => () => steps.throw(error),
      ),
      new Promise<undefined>((resolve) => {
        timer = setTimeout(() => resolve(undefined), deadline - now());
      }),
    ]);
    clearTimeout(timer);
    if (!next || now() > deadline) return undefined;
    context.resume = next;
  }
}
