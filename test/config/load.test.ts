import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig, parseConfig } from '../../config/load.ts';
import { folder } from '../support/files.ts';
import { pawlAt, repository } from '../support/pawl.ts';

const pawl = pawlAt();

describe('a config', () => {
  test.each([
    ['scope:\n  alow: [src]', 'pawl.yaml:2: scope.alow: there is no such key'],
    ['build: make\nbudget:\n  time: 30', 'pawl.yaml:3: budget.time: expected a duration with a unit'],
    ['roles:\n  builder:\n    - main', 'pawl.yaml:3: roles.builder.0: no agent is named "main"'],
    ['agents:\n  a:\n    kind: kodex', 'pawl.yaml:3: agents.a.kind'],
    ['build: a\nbuild: b', 'pawl.yaml:2: Map keys must be unique'],
    ['copy: [../secret]', 'pawl.yaml:1: copy.0: must be a path inside the project'],
    [
      'fitness:\n  lighthouse: { serve: . }\nbudget:\n  target:\n    speed: 1',
      'pawl.yaml:5: budget.target.speed: no such metric is measured (metrics: performance, ',
    ],
    ['goal: a\nbuild: "make\\0"', 'pawl.yaml:2: a text holds a NUL character'],
    ['goal:\u00a0a\nbuild: b', 'The file has no-break spaces'],
    ['- a list', 'pawl.yaml:1: the file'],
  ])('%j is refused with key, line and cause', (text, message) => {
    expect(() => parseConfig(text, 'pawl.yaml')).toThrow(message);
  });

  test('means the same with a BOM, CRLF, empty keys and a list of one', async () => {
    const clean = parseConfig('checks: [npm test]\nbudget: { time: 90m }', 'pawl.yaml');
    const typed = folder({
      'pawl.yaml': '\uFEFFchecks: npm test\r\nscope:\r\nsetup:\r\nbudget:\r\n  time: 1.5 Hours\r\n',
    });
    expect((await loadConfig(typed, undefined)).config).toEqual(clean);
  });

  test('may end its lines with CR alone, but must be in UTF-8', async () => {
    const load = (content) => loadConfig(folder({ 'pawl.yaml': content }), undefined);
    expect((await load('goal: Größe\rchecks:\r  - make\r')).config).toMatchObject({ goal: 'Größe', checks: ['make'] });
    for (const encoding of ['latin1', 'utf16le'])
      await expect(load(Buffer.from('goal: Größe', encoding))).rejects.toThrow('is not in UTF-8');
  });

  test('may use one anchor hundreds of times', () => {
    const uses = '  - *paths\n'.repeat(300);
    expect(parseConfig(`scope:\n  deny: [&paths src]\n  allow:\n${uses}`, 'pawl.yaml').scope.allow).toHaveLength(300);
  });

  test('that is bad or missing ends a command with status 2 and nothing on stdout', async () => {
    const refused = (stderr) => ({ exitCode: 2, stdout: '', stderr: expect.stringContaining(stderr) });
    expect(await pawl.run(['evolve', '--json', '--repo', repository({ a: '' }, { chekcs: [] })])).toMatchObject(
      refused('pawl.yaml:1: chekcs'),
    );
    expect(await pawl.run(['baseline', '--repo', repository({ a: '' })])).toMatchObject(refused('pawl init'));
    expect(await pawl.run(['baseline', '--repo', folder()])).toMatchObject(refused('not in a git work tree'));
    expect(await pawl.run(['try'])).toMatchObject(refused('exactly one'));
    expect(await pawl.run(['evolve', '--iterations', '0'])).toMatchObject(refused('whole number'));
    expect(await pawl.run(['status', 'nothing'])).toMatchObject(refused('no run "nothing"'));
  });
});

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

test('doctor names what is missing and how to get it', async () => {
  const agents = {
    main: { kind: 'codex', bin: 'no-codex' },
    hosted: { kind: 'api', model: 'm', apiKeyEnv: 'UNSET_KEY' },
  };
  const repo = repository({}, { agents, fitness: { lighthouse: { serve: '.' } } });
  const { exitCode, stdout } = await pawl.run(['doctor', '--repo', repo], {
    env: { ...pawl.env, CHROME_PATH: '/no/chrome' },
  });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /ok +git.*missing +browser: CHROME_PATH.*ok +confinement.*npm install -g @openai\/codex.*UNSET_KEY is not set/s,
  );
});
