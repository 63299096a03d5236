// Each format against what the real program prints.
import { realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../../platform/files.ts';
import { findTool } from '../../../../platform/tools.ts';
import { detectHarness, readCases } from '../../../../targets/code/formats/index.ts';
import { folder } from '../../../support/files.ts';
import { cleanEnv } from '../../../support/pawl.ts';

/** Takes at least 2 ms, which no load can shorten, and so shows that the unit is read. */
const WAIT = 'const wait = () => { const end = performance.now() + 2; while (performance.now() < end); };';
const node = (...args) => [process.execPath, ...args];

const PROGRAMS = {
  vitest: {
    command: () => node('node_modules/vitest/vitest.mjs', 'bench', '--run'),
    files: {
      'a.bench.js': `import { describe, test } from 'vitest'; ${WAIT}
        const brief = { time: 1, iterations: 3, warmup: false };
        describe('text', () => {
          test('one', ({ bench }) => bench('wait 2', wait).run(brief));
          test('two', ({ bench }) => bench.compare(bench('wait 2', wait), bench('also', wait), brief));
        });`,
    },
    names: ['one > wait 2', 'two > also', 'two > wait 2'].map((name) => `a.bench.js > text > ${name}`),
  },
  tinybench: {
    command: () => node('a.mjs'),
    files: {
      'a.mjs': `import { Bench } from 'tinybench'; ${WAIT}
        const bench = new Bench({ time: 1, iterations: 3, warmup: false }).add("it's", wait).add('wait 2', wait);
        await bench.run();
        console.table(bench.table());`,
    },
    names: ["it's", 'wait 2'],
  },
  'benchmark.js': {
    command: () => node('a.cjs'),
    files: {
      'a.cjs': `const Benchmark = require('benchmark'); ${WAIT}
        Object.assign(Benchmark.options, { minTime: 0.001, maxTime: 0.001 });
        new Benchmark.Suite().add('2 x 2', wait).add('wait....', wait).on('cycle', (e) => console.log(String(e.target))).run();`,
    },
    names: ['2 x 2', 'wait'],
  },
  mitata: {
    command: () => node('a.mjs'),
    files: {
      'a.mjs': `import { bench, run, summary } from 'mitata'; ${WAIT}
        summary(() => { bench('wait 2', wait); });
        await run();`,
    },
    names: ['wait 2'],
  },
  hyperfine: {
    command: () => [findTool('hyperfine'), '-N', '--runs', '2', '-n', 'nap', 'sleep 0.002', 'sleep 0.003'],
    names: ['nap', 'sleep 0.003'],
  },
  'pytest-benchmark': {
    command: () => [join(dirname(realpathSync(findTool('pytest-benchmark'))), 'pytest'), '--benchmark-max-time=0.01'],
    files: {
      'test_a.py': `import pytest, time
@pytest.mark.parametrize('label', ['a 1', 'b'])
def test_nap(benchmark, label): benchmark(time.sleep, 0.002)
@pytest.mark.benchmark(group='alone')
def test_alone(benchmark): benchmark(time.sleep, 0.002)\n`,
    },
    names: ['test_alone', 'test_nap[a 1]', 'test_nap[b]'],
  },
  go: {
    command: () => [findTool('go'), 'test', '-vet=off', '-bench', '.', '-benchtime', '2x', '-benchmem', '-cpu', '2'],
    // Compiling Go's own packages takes longer than all of these tests.
    env: { GOCACHE: join(PACKAGE_ROOT, '.tools', 'go-cache'), GOTOOLCHAIN: 'local', CGO_ENABLED: '0' },
    files: {
      'go.mod': 'module example.test/naps/v2\n',
      'a_test.go': `package naps
        import ("fmt"; "testing"; "time")
        func nap(b *testing.B) { time.Sleep(time.Duration(b.N) * 2 * time.Millisecond) }
        func BenchmarkLoud(b *testing.B) { fmt.Println("warming up"); nap(b) }
        func BenchmarkSizes(b *testing.B) { b.Run("size-10", nap) }\n`,
    },
    names: ['naps.Loud', 'naps.Sizes/size-10'],
  },
};

test.each(Object.entries(PROGRAMS))('%s is recognised, and its cases are read', async (harness, program) => {
  const cwd = folder(program.files);
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const [file, ...args] = program.command();
  const { stdout } = await execa(file, args, { cwd, env: { ...cleanEnv(), ...program.env }, extendEnv: false });
  const lines = stripVTControlCharacters(stdout).split('\n');

  expect(detectHarness(lines), stdout).toBe(harness);
  const cases = readCases(harness, lines);
  expect(cases.map(({ name }) => name).sort()).toEqual(program.names);
  for (const { nanoseconds } of cases) expect(Math.floor(Math.log10(nanoseconds / 1.9e6) / 3), stdout).toBe(0);
});
