import { expect, test } from 'vitest';
import { findCheckingFiles } from '../../../candidates/scope/checking-files.ts';
import { onlyAddsTests } from '../../../candidates/scope/edits.ts';
import { filesUsedBy } from '../../../candidates/scope/scripts.ts';
import { changesTestSettings } from '../../../candidates/scope/settings.ts';
import { ConfigFile } from '../../../config/schema.ts';
import { findRepository } from '../../../platform/git/repository.ts';
import { scopeMatcher } from '../../../platform/protected.ts';
import { repository } from '../../support/pawl.ts';

const allows = scopeMatcher({ ...ConfigFile.parse({}), judges: { scripts: [] } });

test('tests and their settings are protected by name, and what only sounds like them is not', () => {
  const judges = ['test.js', 'lib/sum_test.mjs', 'pytest.ini', 'tox.ini', 'vitest.setup.ts', 'jest.setup.js'];
  const more = ['src/setupTests.ts', 'jest.e2e.config.js', '.mocharc.yml', '.taprc', 'src/__mocks__/fs.js'];
  expect([...judges, ...more].filter(allows)).toEqual([]);
  const product = ['src/latest.js', 'src/setup.ts', 'vite.config.ts', 'testimonials.html', 'img/test-drive.png'];
  expect(product.filter(allows)).toEqual(product);
});

const FILES = {
  'package.json': '{"scripts":{"ci:a":"node a.js","ci:b":"node b.js","start":"node app.js"}}',
  'web/package.json': '{"scripts":{"test":"node all.js"}}',
  'ci.sh': '#!/bin/sh\n# run node check-old.js\nnode app.js > out\nnode tools/verify.js out\n',
  Makefile: 'all:\n\t@node app.js\n\t@node check.js\n',
};

test.each([
  ['cross-env NODE_ENV=test node a.js src/x.js', 'a.js'],
  ['npx cross-env A=1 ./a.sh src/x.js', 'a.sh'],
  ['taskset -c 0,1 node a.js', 'a.js'],
  ['taskset -c 0 ./a.sh', 'a.sh'],
  ['taskset 0x1 nice -n 5 tools/a.sh', 'tools/a.sh'],
  ['dotenv -e ./.env -- ./a.sh', 'a.sh'],
  ['a-wrapper-of-our-own --fast python3 a.py', 'a.py'],
  ['sh -c "node a.js && cd t && bash -ec \'./b.sh\'"', 'a.js t/b.sh'],
  ['concurrently "node a.js" npm:ci:b', 'a.js package.json b.js'],
  ['run-s ci:*', 'package.json a.js b.js'],
  ['npm --prefix web test', 'web/package.json web/all.js'],
  ['cd web && npm test', 'web/package.json web/all.js'],
  ['mocha --require=./hooks.js', 'hooks.js'],
  ['sh ci.sh', 'ci.sh tools/verify.js'],
  ['make all', 'Makefile check.js'],
  ['hyperfine "node app.js"', ''],
  ['taskset -c 0 hyperfine "node app.js"', ''],
  ['c8 --include src/x.js --all mocha ./src', ''],
  ['cross-env A=1 eslint src/x.js', ''],
  ['taskset -c 0 wc -c ./src/x.js', ''],
  ['sh -c "node --check src/x.js"', ''],
])('`%s` runs: %s', (command, scripts) => {
  expect(filesUsedBy([command], (path) => FILES[path]).scripts.toSorted()).toEqual(
    scripts.split(' ').filter(Boolean).sort(),
  );
});

test('a folder that a runner runs whole holds tests, unless it also holds the code', () => {
  const commands = ['mocha --reporter dot qa > out', 'mocha --recursive src', 'jest utils', 'node --test checks/'];
  expect(filesUsedBy(commands, () => undefined).tests).toEqual(['qa', 'checks/']);
});

test("what a runner is handed, and what its config loads, is protected in a monorepo's project", async () => {
  const files = {
    'app/package.json':
      '{"scripts":{"test":"c8 mocha --watch-files src/sum.js \'checks/*.js\'"},"jest":{"setupFilesAfterEnv":["<rootDir>/src/env"]}}',
    'app/vite.config.ts': "export default { build: { lib: 'src/sum.js' }, test: { setupFiles: './src/setup.ts' } }",
    ...Object.fromEntries(
      ['src/setup.ts', 'src/env.js', 'src/sum.js', 'checks/sum.js'].map((path) => [`app/${path}`, '']),
    ),
  };
  const found = await findRepository(`${repository(files)}/app`);
  const config = ConfigFile.parse({ checks: ['npm test'] });
  const mayChange = scopeMatcher({ ...config, judges: await findCheckingFiles(found, config, 'pawl.yaml') });
  expect(
    Object.keys(files)
      .map((path) => path.slice(4))
      .filter(mayChange),
  ).toEqual(['vite.config.ts', 'src/sum.js']);
});

const VITE = `import { defineConfig } from 'vite';
const include: string[] = ['src/**'];
export default defineConfig(({ mode }) => ({ plugins: [], build: {}, test: { include, globals: true } }));`;
const PYPROJECT =
  '[project]\nname = "a"\n\n[tool.pytest.ini_options]\ntestpaths = [\n  "t",\n]\n\n[tool.ruff]\nfix = true\n';

test.each([
  [
    false,
    'vite.config.ts',
    VITE,
    'build: {}',
    'build: { groups: [{ test: /react/ }, { test: (id) => /a/.test(id) }] }',
  ],
  [false, 'vite.config.ts', VITE, 'plugins: []', 'plugins: [compress({ test: /x/ })].filter(() => mode !== "test")'],
  [false, 'vite.config.ts', VITE, '{ include, globals: true }', '{\n  // all\n  include,\n  globals: true,\n}'],
  [true, 'vite.config.ts', VITE, 'globals: true', 'globals: true, passWithNoTests: true'],
  [true, 'vite.config.ts', VITE, "'src/**'", "'none'"],
  [true, 'vite.config.ts', VITE, 'plugins: []', 'plugins: [{ config: () => ({ "test": { exclude: ["**"] } }) }]'],
  [true, 'vite.config.ts', VITE, 'plugins: []', 'plugins: [{ config(c) { c.test.include = [] } }]'],
  [true, 'web/vite.config.js', 'export default {}', '{}', '{ test: { bail: 1 } }'],
  [false, 'pyproject.toml', PYPROJECT, 'fix = true', 'fix = false'],
  [true, 'pyproject.toml', PYPROJECT, '"t"', '"none"'],
  [true, 'setup.cfg', '[metadata]\n', '\n', '\n[tool:pytest]\naddopts = -k none\n'],
  [false, 'package.json', '{"jest":{}}', '{', '{"sideEffects":false,'],
  [true, 'package.json', '{"jest":{}}', '{}', '{"testMatch":[]}'],
])('test settings change (%s) in %s, case %#', async (changes, path, text, from, to) => {
  expect(text).toContain(from);
  expect(await changesTestSettings(path, text, text.replace(from, to))).toBe(changes);
});

test('a file of tests may gain tests, and nothing else', () => {
  const before = "test('a', () => {\n  check(1);\n});\n";
  const added = "test('b', () => {\n  check(2);\n});\n";
  const edits = [before + added, added + before, added, `${before}// x\n`, before + added.replace('test', 'test.only')];
  expect(edits.map((after) => onlyAddsTests(before, after))).toEqual([true, true, false, false, false]);
});
