import { type Case, type Format, numberOf } from './format.ts';

/** A file, a group or a test, without its project, count and duration: ` ✓ |bench| a.bench.js (2 tests) 608ms`. */
const HEADING = /^( *)[✓❯×] (?:\|[^|]*\| | \S+ {2})?(.*?)(?: \(\d+(?: tests?.*)?\))?(?: [\d.]+m?s)?$/;
/** The name, `hz`, seven times, `rme` and `samples`. The times have too few digits for a quick call. */
const ROW = /^ +(?:· )?(\S.*?) +(\S+)(?: +[\d,.]+){7} +±\S+% +(\d+)/;
const MOST_HEADINGS = 8;

export const vitest: Format = {
  read(lines) {
    const cases: Case[] = [];
    let headings: { depth: number; title: string }[] = [];
    for (const line of lines) {
      const [, name, rate, samples] = (line.includes('±') && ROW.exec(line)) || [];
      const [, indent = '', title] = HEADING.exec(line) ?? [];
      if (name) {
        const path = [...headings.map((heading) => heading.title), name].join(' > ');
        cases.push({ name: path, nanoseconds: 1e9 / numberOf(rate), timingsHeld: numberOf(samples) });
      } else if (title) {
        const above = headings.filter(({ depth }) => depth < indent.length).slice(0, MOST_HEADINGS - 1);
        headings = [...above, { depth: indent.length, title }];
      }
    }
    return cases;
  },
};
