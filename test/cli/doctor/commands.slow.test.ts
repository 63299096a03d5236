import { expect, test } from 'vitest';
import { whyCannotRun } from '../../../cli/doctor/commands.ts';
import { ConfigFile } from '../../../config/schema.ts';
import { findRepository } from '../../../platform/git/repository.ts';
import { pawlAt, repository } from '../../support/pawl.ts';

test('a command is refused for what it is sure to lack, and for nothing else', async () => {
  const files = {
    'package.json': '{"scripts":{"test":"x"}}',
    'bench/package.json': '{"scripts":{"go":"x"}}',
    'bench/a.js': '',
  };
  const repo = await findRepository(repository(files));
  const why = (command, keys = {}) => whyCannotRun(command, ConfigFile.parse(keys), repo);

  expect(await why('A=1 no-such-program x')).toContain('no-such-program is not on PATH');
  expect(await why('node bench/a.js && node bench/b.js', { setup: 'true' })).toContain(
    'bench/b.js is not in the last commit',
  );
  expect(await why('npm run go')).toContain('package.json has no script "go"');
  expect(await why('cd bench && npm test')).toContain('bench/package.json has no script "test"');
  expect(await why('.venv/bin/python -m pytest')).toContain('is not in the last commit');
  for (const command of [
    'npm test',
    'cd bench && npm run go && node a',
    'node bench',
    'echo "$(date)" >out 2>&1; exit 0',
  ])
    expect(await why(command), command).toBeUndefined();
  for (const command of ['.venv/bin/python -m pytest', '. .venv/bin/activate && no-such-program', 'node dist/run.js'])
    expect(await why(command, { setup: 'true' }), command).toBeUndefined();
});

test('doctor refuses a builder with nothing to measure, and a check that cannot run', async () => {
  const config = { checks: ['npm test'], agents: { recipes: { kind: 'recipes' } }, roles: { builder: ['recipes'] } };
  const { exitCode, stdout } = await pawlAt().run(['doctor', '--repo', repository({}, config)]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/missing +fitness: there is nothing to measure.*missing +check: .*no script "test"/s);
});
