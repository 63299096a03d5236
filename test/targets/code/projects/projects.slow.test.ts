import { expect, test } from 'vitest';
import { configFor } from '../../../../cli/init/template.ts';
import { parseConfig } from '../../../../config/load.ts';
import { findRepository } from '../../../../platform/git/repository.ts';
import { detectLibrary } from '../../../../targets/code/projects/index.ts';
import { repository } from '../../../support/pawl.ts';

const configOf = async (files) =>
  parseConfig(configFor(await detectLibrary(await findRepository(repository(files)))), 'pawl.yaml');
const manifest = (keys) => JSON.stringify({ scripts: { test: 'node --test' }, ...keys });
const SUITE = `const Benchmark = require('benchmark');`;

test("a Node library's own script is its benchmark, and its builder is a coding agent", async () => {
  const config = await configOf({ 'package.json': manifest({ scripts: { bench: 'vitest bench' } }), 'yarn.lock': '' });
  expect(config.fitness.command).toMatchObject({ run: 'yarn run bench', metrics: {} });
  expect(config.fitness.command.format).toBeUndefined();
  expect(config.agents[config.roles.builder[0]].kind).toMatch(/^(codex|claude)$/);
});

test('without a script, each file runs that measures, is not loaded by another, and has its packages', async () => {
  const { fitness } = await configOf({
    'package.json': manifest({ devDependencies: { benchmark: '*' } }),
    'benchmarks/parse it.js': `${SUITE} require('./shared.js')`,
    'benchmarks/print.js': SUITE,
    'benchmarks/shared.js': SUITE,
    'benchmarks/data.js': 'module.exports = []',
    'benchmarks/rivals.js': `${SUITE} require('not-installed')`,
  });
  expect(fitness.command.run).toBe("node 'benchmarks/parse it.js' && node benchmarks/print.js");
});

test('a benchmark with packages of its own is installed too', async () => {
  const own = JSON.stringify({ scripts: { start: 'node .' }, dependencies: { benchmark: '*' } });
  const files = {
    'package.json': manifest(),
    'package-lock.json': '{}',
    'bench/package.json': own,
    'bench/index.js': SUITE,
  };
  expect(await configOf(files)).toMatchObject({
    setup: 'npm ci && cd bench && npm install',
    fitness: { command: { run: 'cd bench && npm run start' } },
  });
});

test('a script that prints in its own way is timed as a whole', async () => {
  const { fitness } = await configOf({ 'package.json': manifest(), 'bench.js': 'console.time("all")' });
  expect(fitness.command).toMatchObject({ run: 'node bench.js', format: 'none' });
});

const PYTHON = {
  'pyproject.toml': `[project]\nname = "lib"\ndependencies = ["attrs>=23"]
[dependency-groups]\ntest = ["hypothesis", "mypy", { include-group = "docs" }]\ndev = ["numpy", "ipython"]\n`,
  'src/lib/__init__.py': '',
  'tests/test_lib.py': 'import numpy\ndef test_speed(\n    benchmark,\n): pass\n',
};

test('a Python library gets what its tests need, and runs from its source, however its files are saved', async () => {
  const config = await configOf(PYTHON);
  expect(config.setup).toMatch(/pip install 'attrs>=23' hypothesis numpy pytest pytest-benchmark$/);
  expect(config.checks).toEqual([expect.stringMatching(/\$PWD\/src.* -m pytest --benchmark-disable$/)]);
  expect(config.fitness.command.run).toContain('-m pytest tests --benchmark-only');
  const asOnWindows = Object.entries(PYTHON).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  expect(await configOf(Object.fromEntries(asOnWindows))).toEqual(config);
});

test('one with compiled parts is installed, and a broken manifest is named', async () => {
  expect((await configOf({ ...PYTHON, 'setup.py': 'setup(ext_modules=[fast])' })).setup).toContain('pip install -e . ');
  await expect(configOf({ ...PYTHON, 'pyproject.toml': '[project' })).rejects.toThrow('pyproject.toml cannot be read');
});

test("Go's packages with benchmarks are measured, but for those of other modules", async () => {
  const bench = 'func BenchmarkA(b *testing.B) {}';
  const files = {
    'go.mod': '',
    'a_test.go': bench,
    'b/b_test.go': bench,
    'c/c_test.go': '',
    'd/go.mod': '',
    'd/d_test.go': bench,
  };
  const config = await configOf({ ...files, 'package.json': manifest() });
  expect(config.fitness.command.run).toMatch(/go test .*-bench \. -benchtime 100ms \. \.\/b$/);
  expect(config.scope.deny).toEqual(['go.mod']);
});

test("Rust's Criterion benchmarks are built once, and run briefly", async () => {
  const config = await configOf({
    'Cargo.toml': '[dev-dependencies]\ncriterion = "0.5"\n[[bench]]\nname = "parse"\nharness = false\n',
  });
  expect(config).toMatchObject({ setup: 'cargo fetch', build: 'cargo bench --offline --bench parse --no-run' });
  expect(config.fitness.command.run).toContain('--bench parse -- --warm-up-time');
});
