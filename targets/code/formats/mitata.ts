import { type Format, nanosecondsOf } from './format.ts';

/** `parse   130.17 ns/iter 112.73 ns █` */
const RESULT = /^(\S.*?) +(\S+) (ps|ns|µs|ms|s|m|h)\/iter\b(?! \(\+\/-)/;

export const mitata: Format = {
  read: (lines) =>
    lines.flatMap((line) => {
      const [, name, amount, unit] = (line.includes('/iter') && RESULT.exec(line)) || [];
      return name ? { name, nanoseconds: nanosecondsOf(amount, unit) } : [];
    }),
};
