import { type Case, type Format, nanosecondsOf, numberOf } from './format.ts';

/** The column of the mean time has had these titles. */
const MEAN = /^(?:Latency avg|Latency average|Average Time) \((\w+)\)$/i;

const cellsOf = (line: string) => line.split('│').map((cell) => cell.trim().replace(/^(['"`])(.*)\1$/, '$2'));

/** `console.table(bench.table())` */
export const tinybench: Format = {
  read(lines) {
    const cases: Case[] = [];
    let titles: string[] = [];
    for (const cells of lines.filter((line) => line.includes('│')).map(cellsOf)) {
      if (cells.includes('(index)')) {
        titles = cells;
        continue;
      }
      const under = (title: RegExp) => cells[titles.findIndex((each) => title.test(each))];
      const [name, mean] = [under(/^Task name$/i), under(MEAN)];
      const unit = MEAN.exec(titles.find((title) => MEAN.test(title)) ?? '')?.[1];
      if (name && mean)
        cases.push({ name, nanoseconds: nanosecondsOf(mean, unit), timingsHeld: numberOf(under(/^Samples$/)) });
    }
    return cases;
  },
};
