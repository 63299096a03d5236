import { type Case, type Format, nanosecondsOf, numberOf } from './format.ts';

const HEAD = /^Name \(time in (\w+)\) +(.*)$/;
/** Beside other cases, a number is followed by its ratio to the best: `1.5020 (1.02)`. */
const RATIO = / \((?:[\d.]+|>1000\.0|inf)\)(?= |$)/g;
/** The best first. A project can choose its columns. */
const COLUMNS = ['Median', 'Mean', 'Min'];

export const pytestBenchmark: Format = {
  read(lines) {
    const cases: Case[] = [];
    let table: { unit: string; titles: string[]; rules: number } | undefined;
    for (const line of lines) {
      const [, unit, head] = HEAD.exec(line) ?? [];
      if (unit && head) table = { unit, titles: head.replace(/ \(\S+\)/g, '').match(/\S+/g) ?? [], rules: 0 };
      else if (table && /^-{9}/.test(line)) table = ++table.rules < 2 ? table : undefined;
      else if (table && line) {
        const { titles } = table;
        const words = line.replace(RATIO, '').split(/ +/);
        const cells = words.splice(-titles.length);
        const column = titles.indexOf(COLUMNS.find((title) => titles.includes(title)) ?? '');
        cases.push({
          name: words.join(' '),
          nanoseconds: nanosecondsOf(cells[column], table.unit),
          timingsHeld: numberOf(cells[titles.indexOf('Rounds')]),
        });
      }
    }
    return cases;
  },
};
