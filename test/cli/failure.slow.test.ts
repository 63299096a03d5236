import { expect, test } from 'vitest';
import { folder } from '../support/files.ts';
import { pawlAt, repository } from '../support/pawl.ts';

const pawl = pawlAt();

test('a bad or missing config or argument ends a command with status 2 and nothing on stdout', async () => {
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
