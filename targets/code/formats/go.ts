import { type Case, type Format, numberOf } from './format.ts';

const PACKAGE = /^pkg: (?:[^\s/]+\/)*?([^\s/]+)(?:\/v\d+)?$/;
const NAME = /^Benchmark(\S*)/;
/** What a benchmark prints comes between its name and this. */
const TIME = /(?:^|\s)\d+\t +(\S+) ns\/op/;
/** The number of processors, which another worker may not share. */
const PROCESSORS = /-\d+$/;

/** `BenchmarkParse/small-8   1000   123 ns/op` */
export const go: Format = {
  repeatsCases: true,
  read(lines) {
    const cases: Case[] = [];
    let [folder, name] = ['', ''];
    for (const line of lines) {
      folder = PACKAGE.exec(line)?.[1] ?? folder;
      name = NAME.exec(line)?.[1] ?? name;
      const time = TIME.exec(line)?.[1];
      if (time) cases.push({ name: folder ? `${folder}.${name}` : name, nanoseconds: numberOf(time) });
    }
    const endings = new Set(cases.map((each) => PROCESSORS.exec(each.name)?.[0]));
    return endings.size > 1 ? cases : cases.map((each) => ({ ...each, name: each.name.replace(PROCESSORS, '') }));
  },
};
