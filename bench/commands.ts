// Times each command, the inbox's pages and the API on a small input, and on one that is ten times as large. Agents
// and benchmarks are lines of shell that answer at once, so what is timed is pawl. Each size has its own `pawl up`.
import { median } from '../domain/measurement/statistics.ts';
import setUp from '../test/support/global-setup.ts';
import { type Stopwatch, tour } from './support/tour.ts';

/** Ten times the input may take this many times as long. */
const MOST_RATIO = 12;
/** In seconds, for the small input. */
const TARGETS = new Map([
  ['`pawl --help`', 0.15],
  ['`pawl status`', 0.5],
  ['`pawl inbox`', 0.5],
]);

async function timingsAt(scale: number) {
  const timings: { name: string; size: string; seconds: number }[] = [];
  const stopwatch: Stopwatch = async (name, size, work, repeats = 1) => {
    const taken = [];
    while (taken.length < repeats) {
      const began = performance.now();
      await work();
      taken.push((performance.now() - began) / 1000);
    }
    timings.push({ name, size, seconds: median(taken) });
  };
  await tour(scale, stopwatch);
  return timings;
}

await using stack = new AsyncDisposableStack();
stack.defer(setUp());
const [small, large] = [await timingsAt(1), await timingsAt(10)];

console.log(
  '| What | Small input | Seconds | Ten times that | Ratio | Target | Holds |\n|---|---|---|---|---|---|---|',
);
for (const [index, { name, size, seconds }] of small.entries()) {
  const [longer, target] = [large[index].seconds, TARGETS.get(name)];
  const holds = longer / seconds <= MOST_RATIO && seconds < (target ?? Infinity);
  const aim = [target && `under ${target} s`, size && `at most ${MOST_RATIO}x`].filter(Boolean).join(', ');
  const growth = size ? [longer.toFixed(3), `${(longer / seconds).toFixed(1)}x`] : ['', ''];
  console.log(`| ${[name, size, seconds.toFixed(3), ...growth, aim, holds ? 'yes' : '**no**'].join(' | ')} |`);
  if (!holds) process.exitCode = 1;
}
