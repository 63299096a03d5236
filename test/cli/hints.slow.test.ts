import { execa } from 'execa';
import { expect, test } from 'vitest';
import { folder } from '../support/files.ts';
import { pawlAt } from '../support/pawl.ts';

test('a hint after `npm start` names this very pawl, and works in any folder', async () => {
  const pawl = pawlAt({ npm_lifecycle_event: 'start' });
  const [, hint] = /^in a browser +(.*) up$/m.exec((await pawl.run(['inbox'])).stdout);
  expect(hint).not.toContain('npx');
  const { stdout } = await execa('sh', ['-c', `${hint} status`], { cwd: folder(), env: pawl.env, extendEnv: false });
  expect(stdout).toContain('There are no runs yet');
});
