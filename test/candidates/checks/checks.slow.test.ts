import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { counter, messages, set, verdicts } from '../../support/counter.ts';
import { folder } from '../../support/files.ts';
import { standingPawl } from '../../support/standing.ts';

const TOKEN = 'dummy-0123456789abcdef';
const pawl = standingPawl({ BUILD_TOKEN: TOKEN });
const evolve = (repo, iterations) => pawl.succeed('evolve', { repo, iterations });
const reasons = (record) => record.candidates.map(({ reason }) => reason.message);

/** A builder that is asked for a repair has none to offer. */
const unrepaired = (steps) => steps.map((step) => `case $prompt in *"Repair it"*) exit 1;; esac; ${step}`);

test('the tests that passed at the start must still pass, whatever is added to them', async () => {
  const files = {
    'src/sum.js': 'module.exports = (a, b) => a + b;\n',
    'data/cases.json': '{"small":[1,2,3],"negative":[-1,-2,-3]}',
    'test.js': `const { test } = require('node:test');
const assert = require('node:assert');
const sum = require('./src/sum.js');
for (const [name, [a, b, c]] of Object.entries(require('./data/cases.json'))) test(name, () => assert.equal(sum(a, b), c));
test('seed ' + require('node:crypto').randomUUID().replace(/[\\d-]/g, 'x'), () => {});
`,
  };
  const broken = `${set(50)}; echo 'module.exports = () => 3' > src/sum.js`;
  const steps = [
    `${broken}; echo > test.js`,
    `${broken}; echo '{"small":[1,2,3],"other":[0,3,3]}' > data/cases.json`,
    `${broken}; echo "assert.equal = () => {}; test('more', () => {});" >> test.js`,
    `${set(50)}; echo "test('zero', () => assert.equal(sum(0, 0), 0));" >> test.js; mkdir test; echo > test/new.js`,
  ];
  const record = await evolve(counter(unrepaired(steps), { checks: ['node --test'] }, files), 4);
  expect(verdicts(record)).toEqual([
    'discarded scope',
    'discarded check-failed',
    'discarded check-failed',
    'kept improved',
  ]);
  expect(reasons(record)[1]).toMatch(/no longer run or pass: "negative"\.\n/);
  expect(reasons(record)[2]).toMatch(/with the tests as they were at the start.*Failed: negative/);
});

test('a Vite config may change outside its test settings, and a file that Vitest runs is a test by any name', async () => {
  const files = {
    'vite.config.mjs': "export default { build: {}, test: { globals: true, include: ['qa/*.js'] } };\n",
    'src/sum.js': 'export const sum = (a, b) => a + b;\n',
    'qa/sum.js': "import { sum } from '../src/sum.js';\nit('adds', () => expect(sum(1, 2)).toBe(3));\n",
  };
  const edit = (path, change) => `sed '${change}' ${path} > edited; mv edited ${path}`;
  const steps = [
    edit('vite.config.mjs', 's/globals/passWithNoTests/'),
    `${edit('src/sum.js', 's/a + b/0/')}; ${edit('qa/sum.js', 's/toBe(3)/toBe(0)/')}`,
    edit('vite.config.mjs', 's/build: {}/build: { minify: true }/'),
  ].map((step) => `${set(50)}; ${step}`);
  const record = await evolve(counter(unrepaired(steps), { checks: ['vitest run'] }, files), 3);
  expect(verdicts(record)).toEqual(['discarded scope', 'discarded check-failed', 'kept improved']);
  expect(reasons(record)[1]).toMatch(/as they were at the start.*expected \+?0 to be 3/s);
});

/** A project whose check fails on the given runs, counted from 1 for each value of `src/value`. */
function flakyOn(runs, steps) {
  const state = folder();
  const failing = Object.entries(runs).flatMap(([value, list]) => list.map((run) => `${value}.${run}`));
  const check = `v=$(cat src/value); echo >> ${state}/$v
case $v.$(grep -c '' ${state}/$v) in ${failing.join('|')}) echo 'not ok 1 - connects'; exit 1;; esac`;
  return counter(
    unrepaired(steps),
    { checks: ['sh check.sh'], confinement: { write: [state] } },
    { 'check.sh': check },
  );
}

test('one flake costs no change, but a change that makes a check flaky does not pass', async () => {
  const record = await evolve(flakyOn({ 80: [1], 60: [1, 5] }, [set(80), set(60)]), 2);
  expect(verdicts(record)).toEqual(['kept improved', 'discarded check-failed']);
  expect(reasons(record)[1]).toMatch(/^It is flaky: 2 of 5 runs failed/);
  const retries = record.events.filter(({ code, candidate }) => code === 'retry' && candidate === 1);
  expect(retries).toHaveLength(5);
  expect(retries[0].message).toContain('Failed: connects');
});

test('nor does one whose first run passes', async () => {
  const record = await evolve(flakyOn({ 80: [3, 6, 9] }, [set(80)]), 1);
  expect(verdicts(record)).toEqual(['discarded check-failed']);
  expect(reasons(record)[0]).toMatch(/^It is flaky: 3 of \d+ further runs failed, and 0 of/);
});

test('a flake at HEAD ends no run, and excuses a second failure of that test but no third', async () => {
  const record = await evolve(flakyOn({ 100: [1], 80: [1, 2], 60: [1, 3, 5] }, [set(80), set(60)]), 2);
  expect(verdicts(record)).toEqual(['kept improved', 'discarded check-failed']);
  expect(messages(record, 'retry')[0]).toMatch(/^HEAD failed, and runs again/);
});

test("a failed build's message has its error and names its whole log, without secrets", async () => {
  const build = `echo "first $BUILD_TOKEN"; seq 9000; printf '\\033[31ma.ts(3,1): error TS2304: no such name\\033[0m\\n' >&2; seq 9000 >&2; false`;
  const repo = counter([], { build, confinement: { env: ['BUILD_TOKEN'] } });
  const { message } = (await pawl.json(['baseline', '--repo', repo], 1)).failure;
  expect(message).toContain('\na.ts(3,1): error TS2304: no such name\n');
  const log = readFileSync(/\nThe whole log: (.*)$/.exec(message)[1], 'utf8');
  expect(log).toMatch(/\nfirst \*\*\*\n1\n.*\n9000\na\.ts.*\n9000\n$/s);
  expect(log + message).not.toContain(TOKEN);
});
