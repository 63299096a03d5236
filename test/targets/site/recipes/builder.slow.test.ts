import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runRecipes } from '../../../../agents/recipes.ts';
import { createConfinement } from '../../../../platform/confinement/index.ts';
import { PACKAGE_ROOT } from '../../../../platform/files.ts';
import { machineLocks } from '../../../../platform/locks.ts';
import { createSite } from '../../../../targets/site/index.ts';
import { applyNextRecipe } from '../../../../targets/site/recipes/choose.ts';
import { folder } from '../../../support/files.ts';
import { repository } from '../../../support/pawl.ts';
import { audit, configOf, filesIn, page } from './support.ts';

function builder(dir, keys = {}, hidden = []) {
  const config = configOf(keys);
  const confinement = createConfinement({ config: config.confinement, hidden, secrets: [], tempRoot: folder() });
  const run = { config, confinement, machine: machineLocks(folder()) };
  const checkout = { root: dir, dir, readable: [] };
  return (facts) =>
    runRecipes(
      { kind: 'recipes', timeout: 120_000 },
      { run, role: 'builder', prompt: '', checkout, facts, recipes: createSite().recipes },
    );
}

test('improves the example site, confined, a recipe a call, by expected gain and until none is left', async () => {
  const dir = folder();
  cpSync(join(PACKAGE_ROOT, 'examples/site'), dir, { recursive: true });
  const call = builder(dir, { fitness: { lighthouse: { serve: 'site' } } });
  const audits = [
    audit('unminified-javascript', { savings: { LCP: 150 } }),
    audit('render-blocking-insight', { savings: { FCP: 900, LCP: 900 } }),
    audit('image-delivery-insight', { savings: { LCP: 3000 } }),
  ];
  const tried = [];
  for (const name of ['webp-images', 'unblock-rendering', 'minify']) {
    const result = await call({ audits, tried });
    expect(result).toMatchObject({ status: 'answered', usage: { tokens: 0, costUsd: 0 } });
    expect(result.text.split(':')[0]).toBe(name);
    tried.push(result.text.split('\n')[0]);
  }
  expect(await call({ audits, tried })).toMatchObject({ status: 'exhausted' });
  expect(String(filesIn(dir)['site/index.html'])).toMatch(/data-critical.*tide-table\.min\.js" defer.*estuary\.webp/s);
});

test('adds no file that git would leave out of the change', async () => {
  const long = `/* ${'Words. '.repeat(900)} */ var a;`;
  const repo = repository({ '.gitignore': '*.min.js', 'index.html': page('<script src=a.js></script>'), 'a.js': long });
  const result = await builder(repo)({ audits: [audit('unminified-javascript')], tried: [] });
  expect(result).toMatchObject({ status: 'exhausted', transcript: expect.stringContaining('ignored by git') });
});

test("runs on a project inside pawl's own repository, which is hidden from steps", async () => {
  const call = builder(folder({ 'index.html': page('') }), {}, [PACKAGE_ROOT]);
  expect(await call({ audits: [audit('viewport-insight')], tried: [] })).toMatchObject({ status: 'answered' });
});

test('says so when it has no audits to follow', async () => {
  expect(await builder(folder())(undefined)).toMatchObject({ status: 'failed', reason: { code: 'agent-unavailable' } });
});

const next = async (files, audits, tried = []) => applyNextRecipe(folder(files), { config: configOf(), audits, tried });
const blocking = [audit('render-blocking-insight', { savings: { FCP: 500 } })];
const LINK = '<link rel=stylesheet href=a.css>';

test('tries the halves of a combined recipe that was not kept, and never combines a half with nothing', async () => {
  const files = { 'index.html': page(`${LINK}<script src=a.js></script>`), 'a.css': 'p{top:0}', 'a.js': '' };
  expect((await next(files, blocking, ['unblock-rendering: Paint'])).summary).toMatch(/^critical-css:/);
  expect((await next({ ...files, 'index.html': page(LINK) }, blocking)).summary).toMatch(/^critical-css:/);
});

test('goes past a recipe that fails, and fails itself only when no other is left', async () => {
  const files = { 'index.html': page(LINK), 'a.css': `${'@media all{'.repeat(20_000)}${'}'.repeat(20_000)}` };
  const { summary, notes } = await next(files, [...blocking, audit('viewport-insight')]);
  expect(summary).toMatch(/^viewport:/);
  expect(notes.join()).toContain('critical-css: failed');
  await expect(next(files, blocking)).rejects.toThrow('The recipe unblock-rendering failed');
});
