import { clip, count, tail } from '../text.ts';
import { namesFailedTest, tellsOfSuccess } from './runners.ts';

/** In characters. What one part leaves unused goes to the next. */
const BUDGET = { failedTests: 1000, errors: 1600, end: 900 };
const LONGEST_LINE = 300;
/** How many lines below a failed test's name its error is looked for. */
const REACH = 60;

/** How compilers and runtimes state an error, as against a line that only holds the word. */
const STATED_ERROR =
  /(?:Error|Exception)(?: \[\w+\])?:|\b(?:error|fatal|panic)(?:\[\w+\]| TS\d+)?:|\bERR(?:OR\b|!)|^E {3}|panicked at|^\s+\d+:\d+\s+error\s|^npm error/;
const ANY_ERROR = /error|exception|\bfail|fatal|assert|cannot|not found|denied|refused|timed out|segmentation/i;
const STACK_FRAME = /^\s+at /;

const isError = (line: string, pattern: RegExp) =>
  pattern.test(line.slice(0, 2000)) && !STACK_FRAME.test(line) && !tellsOfSuccess(line);

/** Whether a line could be wanted in an excerpt. */
export const tellsOfFailure = (line: string) =>
  isError(line, STATED_ERROR) || isError(line, ANY_ERROR) || namesFailedTest(line);

const shortened = (line: string) => (line.length > LONGEST_LINE ? clip(line, 200) + tail(line, 100).slice(1) : line);

/** First, last, second, second to last, and so on: a compiler's first error matters most, and a crash's last. */
const fromBothEnds = (places: number[]) =>
  places.map((_, turn) => places[turn % 2 ? places.length - (turn + 1) / 2 : turn / 2] as number);

/** The places of the lines that say what went wrong, the most telling first. */
function errorLines(lines: string[], failed: number[]): number[] {
  const placesOf = (pattern: RegExp) => [...lines.keys()].filter((at) => isError(lines[at] as string, pattern));
  const withNext = (at: number) =>
    [at, at + 1, at + 2].filter((next) => next === at || (lines[next] && !STACK_FRAME.test(lines[next])));
  const stated = placesOf(STATED_ERROR);
  const ofTests = failed.slice(0, 50).flatMap((test) => {
    // `go test` prints what went wrong before the test's name.
    if (lines[test]?.includes('--- FAIL')) return [test - 1, test - 2];
    const error = stated.find((at) => at > test && at <= test + REACH);
    return error === undefined ? [] : withNext(error);
  });
  return [...ofTests, ...fromBothEnds(stated).flatMap(withNext), ...fromBothEnds(placesOf(ANY_ERROR))];
}

/** What a reader needs of a failed command's output: the failed tests, the errors and the end, in their order. */
export function excerptOf(output: string[]): string {
  const lines = output.filter((line) => line.trim());
  const whole = lines.join('\n');
  if (whole.length <= BUDGET.failedTests + BUDGET.errors + BUDGET.end) return whole;

  const chosen = new Set<number>();
  const seen = new Set<string>();
  let room = 0;
  function choose(places: number[], budget: number) {
    room += budget;
    for (const at of places) {
      const line = shortened(lines[at] ?? '');
      // A message that a loop prints a thousand times must not crowd out the others.
      const kind = namesFailedTest(line) ? line : line.replace(/\d+/g, '');
      if (!line || chosen.has(at) || seen.has(kind)) continue;
      // It may also need a line that marks a gap.
      const cost = line.length + (chosen.has(at - 1) || chosen.has(at + 1) ? 1 : 20);
      if (cost > room) return;
      room -= cost;
      chosen.add(at);
      seen.add(kind);
    }
  }
  const failed = [...lines.keys()].filter((at) => namesFailedTest(lines[at] as string));
  choose(failed, BUDGET.failedTests);
  choose(errorLines(lines, failed), BUDGET.errors);
  choose([...lines.keys()].slice(-40).reverse(), BUDGET.end);

  return [...chosen]
    .sort((a, b) => a - b)
    .flatMap((at, index, places) => {
      const gap = at - (places[index - 1] ?? -1) - 1;
      return [...(gap > 0 ? [`… ${count(gap, 'line')}`] : []), shortened(lines[at] as string)];
    })
    .join('\n');
}
