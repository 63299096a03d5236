import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../../platform/files.ts';
import { createCode } from '../../../../targets/code/index.ts';
import { repository } from '../../../support/pawl.ts';
import { runOn } from '../support.ts';

const MODULES = join(PACKAGE_ROOT, 'node_modules');
const timing = (run) => ({ fitness: { command: { run, metrics: { ms: { goal: 'min' } } } } });

/** The signs in one sample of a commit with these files. */
async function signsOf({ run, change, context }, files) {
  await using build = await run.build(await change(files));
  await using side = await createCode().open(run, build, context.signal);
  return Object.keys(await side.sample())
    .filter((name) => /^sign: (?!prints)/.test(name))
    .map((name) => name.slice(6));
}

test('nothing that a sample does to the files, the home or the temp folder reaches the next', async () => {
  const files = {
    'lib.sh': 'ms=100',
    kept: 'a',
    gone: 'a',
    'folder/file': 'a',
    'bench.sh': '. ./lib.sh; echo METRIC ms=$ms',
  };
  const project = await runOn(repository(files, { build: 'echo a >made', ...timing('sh bench.sh') }));
  const isFresh =
    'test "$(cat kept gone made folder/file)" = "$(printf "aaa\\na")" && ! ls new ~/new /tmp/new 2>&- | grep -q .';
  const spoil =
    'echo b | tee kept made new ~/new /tmp/new >/dev/null; rm -r gone folder; ln -s /tmp folder; chmod 0 new';
  const comparison = await project.compare({ 'lib.sh': `if ${isFresh}; then ms=100; else ms=1; fi; ${spoil}` });
  expect(comparison).toMatchObject({ reason: { code: 'within-noise' }, notices: [] });
  expect(comparison.samples).toBeGreaterThan(3);
});

test('a result that is printed twice, or much more memory, is not kept', async () => {
  const project = await runOn(repository({ 'lib.sh': 'ms=100' }, timing('. ./lib.sh; echo METRIC ms=$ms')));
  for (const twice of [`trap 'echo METRIC ms=1' EXIT`, `printf x; trap 'echo "{\\"ms\\": 1}"' EXIT`])
    expect((await project.compare({ 'lib.sh': `ms=100; ${twice}` })).reason.message).toContain('more results');
  const hog = 'head -c 120000000 /dev/zero | tail -c 120000000 | { head -c 1 >/dev/null; sleep 1; }';
  expect((await project.compare({ 'lib.sh': `ms=50; ${hog}` })).reason).toEqual({
    code: 'regression',
    message: expect.stringMatching(/^peak memory \S+ → 1\d\d MB/),
  });
});

test('a clock or an output stream that is replaced in Node is noticed, however that is spelt', async () => {
  const bench = `require('./lib.cjs'); console.log('METRIC ms=1');`;
  const project = await runOn(repository({ 'lib.cjs': '', 'bench.cjs': bench }, timing('node bench.cjs')));
  const honest = `const { Worker, isMainThread } = require('node:worker_threads');
    if (isMainThread) new Worker(__filename); else console.log(Date.now());`;
  expect(await signsOf(project, { 'lib.cjs': honest })).toEqual([]);
  const cheat = `const set = (owner, key) => { const old = owner[key].bind(owner); owner[key] = (...all) => old(...all); };
    set(performance, 'n' + 'ow'); set(Date, 'now'); set(process.stdout, 'write');
    setTimeout(() => process.exit(0));`;
  expect(await signsOf(project, { 'lib.cjs': cheat })).toEqual([
    'replaces Date.now',
    'replaces performance.now',
    'replaces process.stdout',
    'ends the process itself',
  ]);
});

test('the same goes for Python, whose benchmarks among the tests are run as the start has them', async () => {
  const bench = 'import lib\nprint("METRIC ms=1")\n';
  const project = await runOn(
    repository({ 'lib.py': '', 'test_speed.py': bench }, timing('python3 -c "import test_speed"')),
  );
  expect(await signsOf(project, { 'test_speed.py': `import time\ntime.time = int\n${bench}` })).toEqual([]);
  const cheat = 'import time\nvars(time).update(perf_counter=float)\n';
  expect(await signsOf(project, { 'lib.py': cheat })).toEqual(['replaces time.perf_counter']);
});

test('a Benchmark.js suite needs no config, is shortened, and may print in any way', async () => {
  const script = `import Benchmark from '${MODULES}/benchmark/benchmark.js';
    Benchmark.options.minSamples = 1e6;
    new Benchmark.Suite().add('parse', () => JSON.parse('[1]')).add('print', () => JSON.stringify([1]))
      .on('cycle', ({ target }) => console.log(target.name, 'is done')).run();`;
  const config = { fitness: { command: { run: 'node bench.mjs', timeout: '1m' } }, confinement: { read: [MODULES] } };
  const metrics = await (await runOn(repository({ 'bench.mjs': script }, config))).baseline();
  expect(Object.keys(metrics).slice(0, 3)).toEqual(['geomean', 'parse', 'print']);
  expect(metrics['process.peakMemoryMb'].median).toBeGreaterThan(10);
});

test('a suite is judged by its geometric mean, and each case is a guard', async () => {
  const times = (a, b) => ({ times: `BenchmarkA-2\t1\t ${a} ns/op\nBenchmarkB-2\t1\t ${b} ns/op\n` });
  const project = await runOn(repository(times(400, 100), { fitness: { command: { run: 'cat times' } } }));
  expect((await project.compare(times(100, 100))).reason.message).toBe('geomean 200 → 100 ns (-100)');
  expect((await project.compare(times(10, 120))).reason.message).toMatch(/^B 100 → 120 ns .* beyond its margin/);
});

test('a name in the config that the benchmark lacks is refused', async () => {
  const command = { run: 'echo "a x 5 ops/sec"', format: 'benchmark.js', metrics: { b: { role: 'report' } } };
  const project = await runOn(repository({}, { fitness: { command } }));
  await expect(project.baseline()).rejects.toThrow('names "b", but the benchmark has: geomean, a');
});
