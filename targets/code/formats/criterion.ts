import { type Format, nanosecondsOf, numberOf } from './format.ts';

/** `parse   time:   [2.5094 ms 2.5306 ms 2.5553 ms]`: the estimate between its bounds. A change is given in percent. */
const TIME = /^(.*)time: +\[\S+ \S+ (\S+) (\S+) \S+ \S+\]/;
/** Its `--output-format bencher`, which is also what `#[bench]` prints. */
const BENCHER = /^test (.+) \.\.\. bench: +(\S+) ns\/iter/;

export const criterion: Format = {
  read: (lines) =>
    lines.flatMap((line, index) => {
      const [, test, time] = BENCHER.exec(line) ?? [];
      if (test) return { name: test, nanoseconds: numberOf(time) };
      const [, name = '', amount, unit] = TIME.exec(line) ?? [];
      // A long name has a line of its own.
      return amount ? { name: name.trim() || (lines[index - 1] ?? ''), nanoseconds: nanosecondsOf(amount, unit) } : [];
    }),
};
