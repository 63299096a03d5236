import { tellsOfFailure } from '../../domain/checks/excerpt.ts';
import { tellsOfSuccess } from '../../domain/checks/runners.ts';
import { clip, count } from '../../domain/text.ts';

/** In characters. Of the middle of a longer output, only lines about tests and errors are kept. */
const MOST = { head: 2e6, tail: 2e6, successes: 4e6, failures: 1e6 };
const LONGEST_LINE = 100_000;

/** A line costs memory even if it is empty. */
const sizeOf = (line: string) => line.length + 20;

function partFor(line: string): 'successes' | 'failures' | undefined {
  // A flood is mostly dots or numbers, and the worker must keep up with it.
  if (!/[^\d\s.]./.test(line)) return undefined;
  if (tellsOfSuccess(line)) return 'successes';
  return tellsOfFailure(line) ? 'failures' : undefined;
}

/** Gathers a command's output, within bounds. */
export function createLog() {
  const room = { ...MOST };
  const kept: string[] = [];
  let latest: string[] = [];
  let leftOut = 0;

  function keep(line: string, part: keyof typeof MOST): boolean {
    room[part] -= sizeOf(line);
    // A copy, since a slice would hold on to the whole chunk that it was cut from.
    if (room[part] >= 0) kept.push(Buffer.from(line).toString());
    return room[part] >= 0;
  }

  /** Moves the lines for which the tail has no room to the middle. */
  function sift() {
    let end = 0;
    for (; room.tail < 0; end++) {
      const line = latest[end] as string;
      room.tail += sizeOf(line);
      const part = partFor(line);
      if (!part || !keep(line, part)) leftOut++;
    }
    latest = latest.slice(end);
  }

  return {
    add(whole: string) {
      const line = clip(whole, LONGEST_LINE);
      if (room.head >= 0 && keep(line, 'head')) return;
      latest.push(line);
      room.tail -= sizeOf(line);
      if (room.tail < -MOST.tail / 10) sift();
    },
    lines: () => [
      ...kept,
      ...(leftOut > 0 ? [`… pawl left out ${count(leftOut, 'line')} from the middle, above this one.`] : []),
      ...latest,
    ],
    /** Whether every test that passed is still among the lines. */
    hasAllTests: () => room.successes >= 0,
  };
}
