import { type Case, type Format, nanosecondsOf } from './format.ts';

const HEADING = /^Benchmark #?\d+: (.+)$/;
/** `Time (mean ± σ):  12.3 ms ± 1.1 ms`, or `Time (abs ≡):  13.3 ms` after a single run. */
const TIME = /^ +Time \((?:mean ± σ|abs ≡)\): +(\S+) (\S+)/;

export const hyperfine: Format = {
  read(lines) {
    const cases: Case[] = [];
    let name: string | undefined;
    for (const line of lines) {
      name = HEADING.exec(line)?.[1] ?? name;
      const [, amount, unit] = TIME.exec(line) ?? [];
      if (name && amount) cases.push({ name, nanoseconds: nanosecondsOf(amount, unit) });
    }
    return cases;
  },
};
