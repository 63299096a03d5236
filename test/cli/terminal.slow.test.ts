import { execa } from 'execa';
import { expect, test } from 'vitest';
import { folder } from '../support/files.ts';
import { BIN, pawlAt } from '../support/pawl.ts';

test('a hint after `npm start` names this very pawl, and works in any folder', async () => {
  const pawl = pawlAt({ npm_lifecycle_event: 'start' });
  const [, hint] = /^in a browser +(.*) up$/m.exec((await pawl.run(['inbox'])).stdout);
  expect(hint).not.toContain('npx');
  const { stdout } = await execa('sh', ['-c', `${hint} status`], { cwd: folder(), env: pawl.env, extendEnv: false });
  expect(stdout).toContain('There are no runs yet');
});

test.runIf(process.platform === 'linux')('a terminal gets colours, unless NO_COLOR is set', async () => {
  const { env } = pawlAt({ TERM: 'xterm-256color', BIN });
  const inTerminal = (more) =>
    execa('script', ['-qec', 'node "$BIN" inbox', '/dev/null'], { env: { ...env, ...more }, extendEnv: false });
  expect((await inTerminal({})).stdout).toContain('\x1b[36m');
  expect((await inTerminal({ NO_COLOR: '1' })).stdout).toMatch(/^(?!.*\[\d+m).*in a browser/s);
});

test('a pipe gets no colours unless it asks, and its reader may leave early', async () => {
  const pawl = pawlAt();
  const inbox = async (env) => (await pawl.run(['inbox'], { env: { ...pawl.env, ...env } })).stdout;
  expect(await inbox({ FORCE_COLOR: '1' })).toContain('\x1b[');
  expect(await inbox({ TERM: 'xterm-256color' })).not.toContain('\x1b');
  const child = pawl.run(['inbox']);
  child.stdout.destroy();
  expect(await child).toMatchObject({ exitCode: 0, stderr: '' });
});
