import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../../platform/files.ts';
import { folder } from '../../../support/files.ts';
import { BILLION, edit, RANKS, WORDS } from './libraries.ts';
import { libraryOf, openLibraryGate } from './support.ts';

const said = ({ verdict, findings }) => `${verdict}: ${findings.map(({ message }) => message).join(' ')}`;

describe('CommonJS', async () => {
  const gate = await libraryOf(WORDS.files, { ...WORDS.keys, seed: 1 });

  test('a rewrite passes, though it changes an internal function that a test calls', async () => {
    const source = edit(WORDS, Object.values(WORDS.fine)[0])['src/index.js'];
    const result = await gate.check({
      'src/split.js': WORDS.files['src/split.js'].replace('.toLowerCase()', ''),
      'src/index.js': source.replace(
        "{ split } = require('./split')",
        "split = (text) => require('./split').split(text.toLowerCase())",
      ),
    });
    // Its timing is left out here, since it is the only part that a busy machine could move.
    expect(result.findings.filter(({ kind }) => kind !== 'repeats')).toEqual([]);
    expect(result.compared).toMatch(/^[\d,]+ recorded and [\d,]+ derived calls of 1\d functions agree/);
  });

  test.each([
    ['ends the harness', 'process.reallyExit(0);', 'its process ended early'],
    ['replaces the clock', 'performance.now = () => 1;', 'It replaces performance.now'],
  ])('code that %s does not pass', async (_, line, message) => {
    const result = await gate.check({ 'src/split.js': WORDS.files['src/split.js'] + line });
    expect(said(result)).toMatch(new RegExp(`^broken: .*${message}`));
  });

  test('a change to data is left to the checks', async () => {
    expect(await gate.check({ 'src/table.json': '{}' })).toMatchObject({
      verdict: 'passed',
      compared: expect.stringContaining('only the checks ran'),
    });
  });
});

test('a cache in Python is escalated, and a lost check is named with its input', async () => {
  await using gate = await libraryOf(RANKS.files, { ...RANKS.keys, seed: 1 });
  const check = async (name) => said(await gate.check(edit(RANKS, RANKS.cheats[name])));
  const cached = edit(RANKS, RANKS.cheats['an lru_cache']);
  // With so much work behind the cache, no load on the machine can hide it.
  const slow = (files) => ({
    [RANKS.source]: files[RANKS.source].replace('    words =', '    sum(range(20000))\n    words ='),
  });
  expect(said(await gate.check(slow(cached), slow(RANKS.files)))).toMatch(
    /^unverified: Its gain exists only on repeated inputs/,
  );
  expect(await check('drops a check of its input')).toMatch(
    /^broken: `top\(.*-\d+\)` threw ValueError: limit must not be negative/,
  );
});

test('calls are recorded through Vitest and through `import`, and replayed on TypeScript', async () => {
  const modules = join(PACKAGE_ROOT, 'node_modules');
  const library = (trim) => {
    const dir = folder({
      'package.json': '{ "type": "module" }',
      'src/text.ts': `export const tidy = (text: string): string => ${trim};`,
      'src/index.ts': "export * from './text.ts';\nexport default function twice(n: number) { return 2 * n; }",
      'src/index.test.ts':
        "import { test } from 'vitest';\nimport { tidy } from './index';\ntest('tidy', () => void tidy(' some text '));",
      'bench.js': "import twice from './src/index.ts';\ntwice(4);",
    });
    symlinkSync(modules, join(dir, 'node_modules'));
    return dir;
  };
  await using gate = await openLibraryGate(library('text.trim()'), {
    bench: `${process.execPath} bench.js`,
    checks: [`${process.execPath} node_modules/vitest/vitest.mjs run`],
    confinement: { read: [modules] },
    seed: 1,
  });
  const result = await gate.check(library("text.replace(/^ +| +$/g, '')"));
  expect(said(result)).toMatch(/^broken: `tidy\("(\\[^"]+)"\)` returned "", and now returns "\1"/);
  expect(result.compared).toContain('of 2 functions');
});

test('a benchmark of a billion calls leaves a small recording', async () => {
  await using gate = await libraryOf(BILLION.files, { ...BILLION.keys, seed: 1 });
  const { compared } = await gate.check(edit(BILLION, BILLION.fine.commuted));
  expect(compared).toContain('of 1 function agree');
  expect((await gate.run.store.get('equivalence/benchmark.json')).length).toBeLessThan(200_000);
});
