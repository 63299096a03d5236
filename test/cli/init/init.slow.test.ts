import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../../config/load.ts';
import { pawlAt, repository } from '../../support/pawl.ts';

const pawl = pawlAt();

describe('init', () => {
  async function configOf(files) {
    const repo = repository(files);
    expect((await pawl.run(['init', '--repo', repo])).exitCode).toBe(0);
    return (await loadConfig(repo, undefined, ['fitness', 'builder'])).config;
  }

  test('serves a static site as it is', async () => {
    const config = await configOf({ 'index.html': '', 'package.json': '{"scripts":{"build":"gulp"}}' });
    expect(config).toMatchObject({
      fitness: { lighthouse: { serve: '.', pages: ['/'] } },
      roles: { builder: ['recipes'] },
    });
    expect(config.build).toBeUndefined();
  });

  test('finds the package manager, the build, its output and the tests', async () => {
    const manifest = JSON.stringify({
      scripts: { build: 'vite build', test: 'vitest run' },
      devDependencies: { vite: '*' },
    });
    expect(await configOf({ 'index.html': '', 'package.json': manifest, 'pnpm-lock.yaml': '' })).toMatchObject({
      setup: 'pnpm install --frozen-lockfile',
      build: 'pnpm run build',
      checks: ['pnpm run test'],
      fitness: { lighthouse: { serve: 'dist' } },
    });
  });

  test('installs and tests a project that has no build', async () => {
    const repo = repository({ 'package.json': '{"scripts":{"test":"node --test"}}', 'package-lock.json': '{}' });
    await pawl.run(['init', '--repo', repo]);
    expect((await loadConfig(repo, undefined, [])).config).toMatchObject({ setup: 'npm ci', checks: ['npm run test'] });
  });

  test('never overwrites a config', async () => {
    const repo = repository({ 'index.html': '', 'pawl.yaml': '# mine' });
    expect((await pawl.run(['init', '--repo', repo])).exitCode).toBe(2);
    expect(readFileSync(join(repo, 'pawl.yaml'), 'utf8')).toBe('# mine');
  });
});
