import { expect, test } from 'vitest';
import { describeLoss, passedInBoth } from '../../../domain/checks/compare.ts';
import { excerptOf } from '../../../domain/checks/excerpt.ts';
import { NO_TESTS, readTestResults } from '../../../domain/checks/runners.ts';
import { createLog } from '../../../platform/checkouts/log.ts';

const read = (output) => readTestResults(output.split('\n'), String);
const passing = (...passed) => ({ ...NO_TESTS, passed, total: passed.length });

// Lines as the runners print them. node:test and Vitest also run for real, in checks.test.ts.
test.each([
  [
    'TAP',
    '    ok 1 - adds\n    ok 2 - later # SKIP\nnot ok 2 - top\nok 3 - a.js # time=3ms\n# pass 2',
    ['adds', 'a.js'],
    2,
    ['top'],
  ],
  [
    'node:test',
    '  ✔ adds (0.98ms)\n  ✔ soon (0.4ms) # TODO\n✖ top (0.9ms)\nℹ pass 1\n✖ failing tests:',
    ['adds'],
    1,
    ['top'],
  ],
  [
    'Vitest, which names only slow tests',
    ' ✓ a.test.js (3 tests | 1 skipped) 405ms\n   ✓ sum (3)\n     ✓ slow 401ms\n Test Files  1 passed (1)\n      Tests  2 passed | 1 skipped (3)',
    ['a.test.js', 'a.test.js'],
    2,
    [],
  ],
  [
    'Jest, which names tests only while there is one file',
    'PASS ./a.test.js (5.1 s)\n    ✓ adds (1 ms)\nFAIL ./b.test.js\n  ● top\nTests:       1 failed, 1 skipped, 3 passed, 5 total',
    ['./a.test.js'],
    3,
    ['./b.test.js', 'top'],
  ],
  [
    'Mocha',
    '  1) top\n    ✔ adds\n    - later\n    ✔ slow (401ms)\n  2 passing (404ms)\n  1) top:',
    ['adds', 'slow'],
    2,
    ['top'],
  ],
  [
    'pytest',
    'FAILED t.py::test_a - AssertionError\nPASSED t.py::test_c[a b]\n==== 1 failed, 1 passed, 2 skipped in 0.70s ====',
    ['t.py::test_c[a b]'],
    1,
    ['t.py::test_a'],
  ],
  ['unittest', 'Ran 3 tests in 0.000s\n\nOK (skipped=1)', [], 2, []],
  [
    'go test',
    '--- FAIL: TestA (0.00s)\n    --- PASS: TestA/sub (0.00s)\n--- SKIP: TestB (0.00s)',
    ['TestA/sub'],
    0,
    ['TestA'],
  ],
  ['cargo test', 'test b ... ignored\ntest a ... ok\ntest result: ok. 1 passed; 0 failed; 1 ignored', ['a'], 1, []],
  ['a workspace', 'web:test:   ✔ adds\nweb:test:   1 passing (4ms)', ['adds'], 1, []],
  ['a build', '✓ 34 modules transformed.\n ✓ Compiled successfully\n  ✔ No warnings\n✓ built in 1.2s', [], 0, []],
])('reads the output of %s', (_, output, passed, total, failed) => {
  expect(read(output)).toMatchObject({ passed, total, failed });
});

test('a file of doctests is not taken for a file of tests', () => {
  expect(read('PASSED src/sum.py::sum.add\nPASSED checks/sum.py::test_add').files).toEqual(['checks/sum.py']);
});

test('a new test does not make up for a lost one, and a number in a name may move', () => {
  expect(describeLoss(passing('case 1', 'case 2'), passing('case 2', 'new'))).toMatch(/: "case 1"\.$/);
  expect(describeLoss(passing('is 12kB', 'has a-BxAqwert.js'), passing('is 9kB', 'has a-Zz_k-abc.js'))).toBeUndefined();
  expect(describeLoss({ ...NO_TESTS, total: 4 }, NO_TESTS)).toMatch(/4 tests passed at the start, and only 0/);
  expect(passedInBoth(passing('adds', 'seed foo'), passing('seed bar', 'adds'))).toMatchObject({
    passed: ['adds'],
    total: 2,
  });
});

test('an excerpt finds the failed test and its error among noise that also speaks of errors', () => {
  const noise = (length) =>
    Array.from({ length }, (_, at) => [`Error: retry ${at}`, `  ✔ reports error ${at} (1ms)`]).flat();
  const failure = ['✖ keeps the order (2ms)', '  AssertionError: not sorted', '  + [2, 1]', '    at run (a.js:1)'];
  const excerpt = excerptOf([...noise(500), ...failure, ...noise(500), 'done']);
  expect(excerpt).toMatch(/✖ keeps the order.*\n {2}AssertionError: not sorted\n {2}\+ \[2, 1\]\n… \d+ lines.*done$/s);
  expect(excerpt.length).toBeLessThan(4000);
});

test('a log is bounded, and keeps the tests and errors of its middle', () => {
  const log = createLog();
  for (let at = 0; at < 20_000; at++)
    log.add({ 10000: 'ok 1 - adds', 10001: 'TypeError: lost' }[at] ?? `${at} ${'x'.repeat(999)}`);
  const text = log.lines().join('\n');
  expect(text.length).toBeLessThan(5e6);
  expect(text).toMatch(/^0 x.*\nok 1 - adds\nTypeError: lost\n… pawl left out \d+ lines.*\n19999 x+$/s);
});
