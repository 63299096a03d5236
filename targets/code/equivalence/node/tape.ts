import { randomUUID } from 'node:crypto';
import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import type { Call, Process } from '../protocol.ts';

/** Each function's first calls are all recorded. */
const FIRST_CALLS = 400;
/** After those, a few in a row at gaps that grow by this much: some 5,000 of a billion. */
const BURST = { calls: 6, growth: 1.02 };
const MOST = { calls: 20_000, characters: 8e6 };
/** A function may take large arguments until it has used up its share. */
const ROOM = { large: 400_000, small: 2000, share: 1e6 };
const CLOCK_SPEED = 300;
const CALLS_OF_THREAD = 2000;

/** A suite that gives each case five seconds then shows them all in one. */
function speedUpClocks() {
  const [now, dateNow, { bigint }] = [performance.now.bind(performance), Date.now, process.hrtime];
  const since = now();
  const gained = () => (now() - since) * CLOCK_SPEED;
  const nanoseconds = () => bigint() + BigInt(Math.round(gained() * 1e6));
  performance.now = () => now() + gained();
  Date.now = () => dateNow() + Math.round(gained());
  const hrtime = ([seconds, rest]: [number, number] = [0, 0]): [number, number] => {
    const passed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(rest);
    return [Number(passed / 1_000_000_000n), Number(passed % 1_000_000_000n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint: nanoseconds });
}

/** Decides which calls are recorded, and writes them at once, since the process may be ended at any time. */
export function createTape(folder: string, isBenchmark: boolean) {
  if (isBenchmark) speedUpClocks();
  const functions = new Map<string, { calls: number; characters: number }>();
  let [seen, nextBurst, written, characters] = [0, FIRST_CALLS, 0, 0];
  let file: number | undefined;

  function usageOf(name: string) {
    const usage = functions.get(name) ?? { calls: 0, characters: 0 };
    if (usage.calls === 0) functions.set(name, usage);
    return usage;
  }

  return {
    /** Counts a call, and says whether to record it. */
    wants(name: string): boolean {
      seen++;
      if (seen >= nextBurst + BURST.calls) nextBurst = Math.ceil(seen * BURST.growth) + BURST.calls;
      const isWanted = usageOf(name).calls++ < FIRST_CALLS || seen >= nextBurst;
      // A thread runs one case, and its parent waits for it before it begins the next.
      if (isBenchmark && !isMainThread && seen > CALLS_OF_THREAD) process.exit(0);
      return isWanted && written < MOST.calls && characters < MOST.characters;
    },

    roomFor: (name: string) => (usageOf(name).characters < ROOM.share ? ROOM.large : ROOM.small),

    /** Returns the number by which later calls refer to its result. */
    write(call: Call): number {
      if (file === undefined) {
        file = openSync(join(folder, `${randomUUID()}.jsonl`), 'a');
        const header: Process = { language: 'node', program: process.execPath, argv: process.argv.slice(1) };
        writeSync(file, `${JSON.stringify(header)}\n`);
      }
      const size = writeSync(file, `${JSON.stringify(call)}\n`);
      characters += size;
      usageOf(call.name).characters += size;
      return written++;
    },
  };
}
