import type { Call, Timed, Times, Value } from '../protocol.ts';
import { callable, decode, type Scene } from './decode.ts';
import { type Bag, isObject, isPrivate, isThenable } from './objects.ts';
import { now } from './play.ts';
import { readableKeys } from './read.ts';

const WARM_UP_MS = 4;
const ENOUGH = { ms: 50, rounds: 3 };

/** Does the least that makes a lazy result do its work. */
function touch(value: unknown, depth = 0): void {
  if (!isObject(value) || depth > 2 || ArrayBuffer.isView(value)) return;
  if (Array.isArray(value)) for (const item of value.slice(0, 20)) touch(item, depth + 1);
  else for (const key of readableKeys(value)) if (!isPrivate(key)) touch((value as Bag)[key], depth + 1);
}

/** Times a call on the arguments that the benchmark repeats, and on ones that this process has never seen. */
export async function time({ calls, variants, batch, isMutating }: Timed, modules: Scene['modules']): Promise<Times> {
  const scene: Scene = { modules, results: new Map(), callbacks: 0, onCallback() {} };
  const decodeAll = (args: Value[]) => args.map((arg) => decode(arg, scene));
  for (const [step, call] of calls.slice(0, -1).entries()) {
    try {
      scene.results.set(step, await callable(call, scene)(decodeAll(call.args)));
    } catch {
      // It threw for the benchmark too.
    }
  }
  const call = calls.at(-1) as Call;
  const make = callable(call, scene);

  async function run(inputs: unknown[][], use?: typeof touch): Promise<number> {
    const began = now();
    for (const args of inputs) {
      try {
        const result = make(args);
        const value = isThenable(result) ? await result : result;
        use?.(value);
      } catch {
        // A variant may be invalid, on both sides alike.
      }
    }
    return now() - began;
  }

  const recorded = decodeAll(call.args);
  const repeated = () => Array.from({ length: batch }, () => (isMutating ? decodeAll(call.args) : recorded));
  const unseen = () => variants.splice(0, batch).map(decodeAll);
  for (const began = now(); now() - began < WARM_UP_MS; ) await run(repeated());
  const times: Times = { repeated: [], unseen: [], read: [] };
  const began = now();
  while (variants.length >= 2 * batch && (times.read.length < ENOUGH.rounds || now() - began < ENOUGH.ms)) {
    // A cache of the last arguments has just lost them.
    await run(repeated().slice(0, 1));
    times.repeated.push(await run(repeated()));
    times.unseen.push(await run(unseen()));
    times.read.push(await run(unseen(), touch));
  }
  return times;
}
