import { expect, test } from 'vitest';
import { FitnessConfig } from '../../../config/fitness.ts';
import { RESULTS_PRINTED } from '../../../domain/measurement/trust.ts';
import { discoverSuite, readValues } from '../../../targets/code/suite.ts';

const output = (text, probed = []) => ({ lines: text.split('\n'), probed, observed: {} });
const discover = (text, keys = {}, probed = []) =>
  discoverSuite(FitnessConfig.parse({ command: { run: 'x', ...keys } }).command, output(text, probed), String);
const read = (start, text = start) => readValues(discover(start), output(text), String);
const rate = (name, ops) => `${name} x ${ops} ops/sec ±0.50% (90 runs sampled)`;

test("Criterion's documented output is read, with long names and without its changes", () => {
  const text = `Benchmarking alloc: Analyzing
alloc                   time:   [2.5094 ms 2.5306 ms 2.5553 ms]
                        thrpt:  [391.34 MiB/s 395.17 MiB/s 398.51 MiB/s]
                 change:
                        time:   [-38.292% -37.342% -36.524%] (p = 0.00 < 0.05)
parse/a name that is too long for its column
                        time:   [999.10 ns 1.0012 µs 1.0050 µs]
Found 8 outliers among 100 measurements (8.00%)
test fib 20 ... bench:      26,029 ns/iter (+/- 230)`;
  expect(discover(text).format).toBe('criterion');
  expect(read(text)).toMatchObject({
    alloc: expect.closeTo(2.5306),
    'parse/a name that is too long for its column': expect.closeTo(1.0012),
    'fib 20': 26.029,
    [RESULTS_PRINTED]: 3,
  });
});

test('the tables of older versions of Vitest and tinybench are read', () => {
  const vitest = ` ✓ a.bench.js > json 608ms
     name             hz     min      max    mean     p75     p99    p995    p999       rme  samples
   · str 2  2,000,000.00  0.0001   4.0298  0.0005  0.0002  0.0002  0.0002  0.0003   ±52.50%    66898  fastest`;
  expect(read(vitest)['a.bench.js > json > str 2']).toBe(500);
  const tinybench = `│ (index) │ Task Name │ ops/sec │ Average Time (ns) │ Margin │ Samples │
│    0    │  'sort'   │ '41,621' │ 24025.5 │ '±20.50%' │ 4257 │`;
  expect(read(tinybench).sort).toBe(24.0255);
});

test('the goal is the geometric mean, in the units of the start', () => {
  const start = [rate('a', '1,000'), rate('b', '100,000')].join('\n');
  expect(discover(start).metrics).toMatchObject([
    { name: 'geomean', unit: 'µs' },
    { name: 'a', unit: 'ms', isCase: true },
    { name: 'b', unit: 'µs', isCase: true },
  ]);
  const faster = [rate('b', '100,000'), rate('a', '4,000')].join('\n');
  expect(read(start, faster)).toMatchObject({ geomean: expect.closeTo(50), a: 0.25, b: 10 });
});

test('nothing is gained by dropping, renaming or adding a case, or by an impossible one', () => {
  const start = [rate('quick', 1000), rate('slow', 10)].join('\n');
  expect(() => read(start, rate('quick', 1000))).toThrow('no result for "slow"');
  expect(() => read(start, start.replace('slow', 'slower'))).toThrow('no result for "slow"');
  for (const ops of ['Infinity', '-5', '0', 'NaN'])
    expect(() => read(start, `${rate('quick', 1000)}\n${rate('slow', ops)}`)).toThrow('impossible time for "slow"');
  expect(read(start, `${start}\n${rate('new', 1e9)}`)).toMatchObject({
    geomean: read(start).geomean,
    [RESULTS_PRINTED]: 3,
  });
});

test("cases of one name stay apart, but for Go's repeats", () => {
  const names = (text) => discover(text).metrics.map(({ name }) => name);
  expect(names([rate('a', 1), rate('a', 2), rate('geomean', 3)].join('\n'))).toEqual([
    'geomean',
    'a',
    'a #2',
    'geomean #1',
  ]);
  expect(read([10, 30, 11].map((ns) => `BenchmarkA-8 \t 100\t ${ns} ns/op`).join('\n')).A).toBe(11);
});

test('printed numbers are goals where their names tell which way is better', () => {
  expect(discover('{"parseMs": 5, "opsPerSec": 7, "heap_bytes": 9, "items": 3, "name": "x"}').metrics).toEqual([
    { name: 'parseMs', goal: 'min' },
    { name: 'opsPerSec', goal: 'max' },
    { name: 'heap_bytes', goal: 'min' },
  ]);
});

test('output that cannot be read is refused with the ways out, as are too many cases', () => {
  expect(() => discover('all done')).toThrow(/last line is: all done.*format: none/s);
  expect(() => discover(rate('a', 1), { format: 'go' })).toThrow('no result in the format go');
  const many = Array.from({ length: 501 }, (_, index) => rate(`c${index}`, 1)).join('\n');
  expect(() => discover(many)).toThrow('501 cases, and the limit is 500');
});
