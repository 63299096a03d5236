// Usage: node bench/behaviour.ts [comparisons] [site...]
import { rm } from 'node:fs/promises';
import { openGate } from '../test/support/gate.ts';
import { realSite, SITES } from './support/sites.ts';

const TARGET_SECONDS = 20;

const [count = '20', ...chosen] = process.argv.slice(2);
const names = (chosen.length > 0 ? chosen : Object.keys(SITES)) as (keyof typeof SITES)[];
const comparisons = Number(count);
if (!Number.isInteger(comparisons) || comparisons < 2 || names.some((name) => !(name in SITES))) {
  throw new Error(`Give a count of 2 or more, then any of ${Object.keys(SITES).join(', ')}.`);
}
process.env.PAWL_OFFLINE = '1';

console.log(
  '| Site | Passes against itself | First check, recording the original | Later checks: median | Slowest | Target | Result |',
);
console.log('|---|---|---|---|---|---|---|');
for (const name of names) {
  const { dir, page } = await realSite(name);
  await using gate = await openGate(dir, { fitness: { lighthouse: { serve: '.', pages: [page] } } });
  const results = [];
  while (results.length < comparisons) results.push(await gate.check(dir));
  await rm(dir, { recursive: true });

  const passes = results.filter(({ verdict }) => verdict === 'passed').length;
  const [first = 0, ...later] = results.map(({ seconds }) => seconds);
  const [median = 0, slowest = 0] = [later.sort((a, b) => a - b)[later.length >> 1], later.at(-1)];
  const met = passes === comparisons && slowest < TARGET_SECONDS;
  const times = [first, median, slowest].map((seconds) => `${seconds.toFixed(1)} s`).join(' | ');
  console.log(
    `| ${name} | ${passes} of ${comparisons} | ${times} | all pass, under ${TARGET_SECONDS} s | ${met ? 'met' : 'missed'} |`,
  );
  for (const { severity, page, message } of results.flatMap(({ findings }) => findings)) {
    if (severity !== 'noted') console.error(`${name} ${page}: ${message}`);
  }
}
