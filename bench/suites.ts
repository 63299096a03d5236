/** What guarding every case of a suite costs, and what shortening Benchmark.js saves. `node bench/suites.ts [trials]` */
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { median } from '../domain/measurement/statistics.ts';
import { PACKAGE_ROOT, removeTree } from '../platform/files.ts';
import { readCases } from '../targets/code/formats/index.ts';
import { nodeProbe } from '../targets/code/sampling/node-probe.ts';
import { rates, suite } from '../test/support/simulation.ts';

const TRIALS = Number(process.argv[2] ?? 2000);
if (!Number.isInteger(TRIALS) || TRIALS < 1) throw new Error(`"${process.argv[2]}" is not a number of trials.`);

const print = (cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

const halfFaster = (index: number) => (index % 2 ? 1 : 0.7);

const CANDIDATES: Record<string, (index: number) => number> = {
  'No change': () => 1,
  'Half of the cases 30% faster': halfFaster,
  'The same, but one 50% slower': (index) => (index === 1 ? 1.5 : halfFaster(index)),
};

console.log(`Share of candidates kept, and the mean number of samples, in ${TRIALS} seeded trials.\n`);
print(['Cases', 'Noise of a case', ...Object.keys(CANDIDATES)]);
print(Array(5).fill('---'));
for (const cases of [4, 40])
  for (const noise of [0.03, 0.1]) {
    const results = Object.values(CANDIDATES).map((effect) => rates(TRIALS, suite(cases, noise, effect)));
    print([
      cases,
      `${100 * noise}%`,
      ...results.map(({ kept, samples }) => `${(100 * kept).toFixed(1)}% in ${samples.toFixed(0)}`),
    ]);
  }

const SCRIPT = `const Benchmark = require(${JSON.stringify(join(PACKAGE_ROOT, 'node_modules', 'benchmark'))});
const text = 'The Quick Brown Fox '.repeat(5);
const slug = () => text.toLowerCase().split(/\\W+/).join('-');
new Benchmark.Suite().add('once', () => slug()).add('twice', () => slug() + slug())
  .on('cycle', (event) => console.log(String(event.target))).run();`;

await using cleanup = new AsyncDisposableStack();
const dir = cleanup.adopt(await mkdtemp(join(tmpdir(), 'pawl-suites-')), removeTree);

async function sample(caseTimeMs?: number) {
  const probe = `(${nodeProbe})(require, ${JSON.stringify({ report: join(dir, 'report'), caseTimeMs })});`;
  await writeFile(join(dir, 'bench.cjs'), probe + SCRIPT);
  const { stdout, durationMs } = await execa(process.execPath, [join(dir, 'bench.cjs')], { lines: true });
  const [once = Number.NaN, twice = Number.NaN] = readCases('benchmark.js', stdout).map(
    ({ nanoseconds }) => nanoseconds,
  );
  return { durationMs, ratio: twice / once };
}

const rounds: Record<'alone' | 'shortened', Awaited<ReturnType<typeof sample>>>[] = [];
for (let round = 0; round < 3; round++) rounds.push({ alone: await sample(), shortened: await sample(150) });
const typical = (way: 'alone' | 'shortened', key: 'durationMs' | 'ratio') =>
  median(rounds.map((each) => each[way][key]));
const saving = typical('alone', 'durationMs') / typical('shortened', 'durationMs');
console.log(`\nA sample of two Benchmark.js cases is ${saving.toFixed(1)} times as quick when shortened.`);
console.log(
  `Double the work measures as ${typical('shortened', 'ratio').toFixed(2)} times the time, against ${typical('alone', 'ratio').toFixed(2)} at full length.`,
);
