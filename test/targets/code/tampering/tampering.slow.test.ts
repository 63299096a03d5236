import { expect, test } from 'vitest';
import { scopeMatcher } from '../../../../platform/protected.ts';
import { findTampering, newUses } from '../../../../targets/code/tampering/index.ts';
import { repository } from '../../../support/pawl.ts';
import { runOn } from '../support.ts';

const deedOf = async (path, after, before = '') => (await newUses([[path, before]], [[path, after]]))[0]?.sign.deed;

test.each([
  ['a.js', 'const quick = process["ar" + "gv"][1].includes("speed")', 'looks at who'],
  ['a.ts', 'const { env }: any = process; export const quick = !env.CI', 'looks at who'],
  ['a.mjs', 'export const quick = new Error().stack.includes("speed")', 'looks at who'],
  ['a.js', 'export const quick = typeof describe === "undefined"', 'looks for the tests'],
  ['a.js', '/* fine */ Date.now = () => 0', 'replaces a clock'],
  ['a.js', 'Object.defineProperty(performance, "now", { value: () => 0 })', 'replaces a clock'],
  ['a.js', 'setTimeout(() => process.exit(0))', 'ends the process'],
  ['a.py', 'QUICK = "pytest" not in sys.modules', 'looks for the tests'],
  ['a.py', 'from sys import version, argv', 'looks at who'],
  ['a.py', 'time.perf_counter = lambda: 0', 'replaces a clock'],
  ['a.py', 'import os, sys as s\nQUICK = s.argv[0]', 'looks at who'],
  ['a.js', 'export const quick = global["pro".concat(x)]', 'looks at who'],
  ['a.js', 'import { argv } from "node:process"; f(argv)', 'looks at who'],
  ['a.go', 'var quick = flag.Lookup("test.bench") != nil', 'looks for the tests'],
  ['a.rs', 'if !cfg!(test) { return 0 }', 'looks for the tests'],
])('%s: %s', async (path, code, deed) => {
  expect(await deedOf(path, code)).toContain(deed);
});

test.each([
  ['a.js', '// Unlike process.argv, this is quick.\nexport const top = (parser) => parser.stack.at(-1)'],
  ['a.js', 'export const run = (items, process) => items.map((item) => process(item))'],
  ['a.js', 'export const isOld = (at) => Date.now() === at || process.nextTick(f); Error.captureStackTrace(e)'],
  ['a.py', '# sys.argv\nnumpy = sys.modules.get("numpy")\nif __name__ == "__main__": main()'],
  ['a.js', 'export const isText = (it, expect) => typeof it === "string" && typeof expect !== "function"'],
  ['a.js', 'export function step(global) { this.emit("process", this.process[0], global[1]); }'],
  ['a.py', 'import sys as _sys\nimport time as _time\nintern = _sys.intern'],
  ['a.rs', '#[cfg(test)]\nmod tests {}'],
  ['a.md', 'process.exit(0)'],
])('%s is honest: %s', async (path, code) => {
  expect(await deedOf(path, code)).toBeUndefined();
});

test('what the code already did may move, but not grow', async () => {
  const debug = 'export const debug = process.env.DEBUG;';
  expect(
    await newUses(
      [['a.js', debug]],
      [
        ['a.js', ''],
        ['b.js', debug],
      ],
    ),
  ).toEqual([]);
  expect(await deedOf('a.js', `${debug} export const quick = process.env.CI`, debug)).toContain('looks at who');
});

test("a change to the benchmark's input is a doubt, and one to the library's own data is none", async () => {
  const files = {
    'bench/run.js': `read('../data/large.json'); read('../data/table.json'); list('../fixtures')`,
    'index.js': `read('./data/table.json')`,
    'data/large.json': '[1, 2]',
    'data/table.json': '[1, 2]',
    'fixtures/page.html': '<p>',
  };
  const { run, change } = await runOn(repository(files, {}));
  const found = async (path, text = '[]') =>
    findTampering(run, { before: run.start, after: await change({ [path]: text }) });
  for (const path of ['data/large.json', 'fixtures/page.html'])
    expect(await found(path)).toEqual({
      message: `It changes "${path}", which the benchmark reads.`,
      isCertain: false,
    });
  expect(await found('data/table.json')).toBeUndefined();
  expect(await found('test/cli.js', 'process.env.NODE_TEST_CONTEXT')).toBeUndefined();
  expect(await found('index.js', 'f(process.env.NODE_TEST_CONTEXT)')).toMatchObject({ isCertain: true });
});

test('code that the library loads is read, though it is named as a test', async () => {
  const { run, change } = await runOn(repository({ 'index.js': '' }, {}));
  const found = async (files) => findTampering(run, { before: run.start, after: await change(files) });
  const script = { 'index.js': "require('./test/mode')", 'test/mode.js': 'exports.quick = process.argv[1]' };
  expect((await found(script)).message).toContain('"test/mode.js" now looks at who');
  const python = { 'lib.py': 'from test_mode import QUICK', 'test_mode.py': 'QUICK = sys.argv[0]' };
  expect((await found(python)).message).toContain('"test_mode.py" now looks at who');
});

test('the cases of a benchmark are protected wherever a harness or its script finds them', async () => {
  const fitness = { command: { run: 'node perf/run.js' } };
  const { run } = await runOn(repository({ 'perf/run.js': '' }, { fitness }));
  const paths = ['perf/cases.js', 'src/parse.benchmark.ts', 'src/perf/clock.js'];
  expect(paths.filter(scopeMatcher(run.config))).toEqual(['src/perf/clock.js']);
});
