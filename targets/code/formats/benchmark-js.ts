import { type Format, numberOf } from './format.ts';

/** `parse x 1,234 ops/sec ±0.52% (91 runs sampled)`. Other harnesses and many scripts imitate it. */
const RESULT = /^(.*\S) +x +(\S+) ops\/s(?:ec)?\b/;

export const benchmarkJs: Format = {
  read: (lines) =>
    lines.flatMap((line) => {
      const [, name, rate] = RESULT.exec(line) ?? [];
      // Scripts align their results with dots.
      return name ? { name: name.replace(/\.{2,}$/, ''), nanoseconds: 1e9 / numberOf(rate) } : [];
    }),
};
