import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findTool } from '../../../platform/tools.ts';
import { folder } from '../../support/files.ts';
import { confined } from './support.ts';

// Each step takes a small, fixed amount and then waits, so a gauge that fails harms nothing.
const holding = (megabytes) => `node -e 'const held = Buffer.alloc(${megabytes}e6, 1); setTimeout(() => held, 1e5)'`;

test.each([
  ['memory in one process', { maxMemoryMb: 80 }, holding(100)],
  ['memory in two', { maxMemoryMb: 80 }, `${holding(45)} & ${holding(45)}`],
  ['memory in files', { maxMemoryMb: 20 }, 'head -c 30000000 /dev/zero >/dev/shm/file; sleep 100'],
  ['processes', { maxProcesses: 16 }, 'for each in $(seq 20); do sleep 100 & done; wait'],
])('a step that takes too much %s is ended, with the limit and its key', async (_what, config, command) => {
  const [[key, limit]] = Object.entries(config);
  const { exitCode, timedOut, exceeded, stderr } = await confined({ config }).run(command);
  expect({ exitCode, timedOut }).toEqual({ exitCode: 125, timedOut: false });
  expect(exceeded).toMatch(new RegExp(`more than ${limit} .*confinement\\.${key}`));
  expect(stderr.trim().split('\n').at(-1)).toBe(exceeded);
});

test('memory that forks share counts once', async () => {
  const command = `held=$(head -c 10000000 /dev/zero | tr '\\0' x); for each in $(seq 20); do (sleep 1.2; :) & done; wait`;
  expect(await confined({ config: { maxMemoryMb: 100 } }).run(command)).toMatchObject({ exitCode: 0 });
});

test('a step that writes too much is ended', async () => {
  // It goes on writing, since free space also grows when others remove their files.
  const command = 'for each in $(seq 300); do head -c 2000000 /dev/zero >>/tmp/file; sleep 0.1; done';
  const { exitCode, exceeded } = await confined({ config: { maxDiskMb: 1 } }).run(command);
  expect([exitCode, exceeded]).toEqual([125, expect.stringMatching(/more than 1 MB .*confinement\.maxDiskMb/)]);
});

test('neither what others write nor what the checkout held counts against a step', async () => {
  const large = Buffer.alloc(5e6);
  const { run } = confined({ config: { maxDiskMb: 1 }, files: { large } });
  await run('sleep 0.05');
  const onLine = () => writeFileSync(join(folder(), 'large'), large);
  expect(await run('echo go; sleep 0.6', { onLine })).toMatchObject({ exitCode: 0 });
});

test('the kernel takes a step first when memory runs out, and bounds its forks', async () => {
  const seen = await confined({ config: { maxProcesses: 50 } }).output(
    'cat /proc/self/oom_score_adj /proc/self/limits',
  );
  expect(seen).toMatch(/^1000\n.*Max processes +100 +100 /s);
});

test('a step that fails on a full disk is an outage, and no result', async () => {
  const disk = folder();
  const input = `
    import { confined } from '${new URL('support.ts', import.meta.url)}';
    const { run } = confined({ config: { enabled: false }, pawlHome: '${disk}' });
    console.log((await run('true')).exitCode, await run('false').catch(({ message }) => message));`;
  const small = ['--dev-bind', '/', '/', '--size', '4000000', '--tmpfs', disk];
  const { stdout } = await execa(findTool('bwrap'), [...small, process.execPath, '--input-type=module'], { input });
  expect(stdout).toMatch(/0.* The disk of .* is full/);
});
