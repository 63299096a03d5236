import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { findBrowser } from '../../activities/browser/find.ts';
import { CLOSED_NETWORK_FLAGS } from '../../activities/browser/launch.ts';

/** Runs Google's own tools in a scratch folder, on pawl's browser, which then resolves no outside host. */
export async function stockTools() {
  const cwd = await mkdtemp(join(tmpdir(), 'stock-'));
  const CHROME_PATH = join(cwd, 'chrome');
  const words = [findBrowser(), '--headless=new', '--no-proxy-server', ...CLOSED_NETWORK_FLAGS].map(
    (word) => `'${word}'`,
  );
  await writeFile(CHROME_PATH, `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o755 });
  const env = { PATH: process.env.PATH, HOME: cwd, CHROME_PATH, CI: '1', NO_UPDATE_NOTIFIER: '1' };
  return {
    run: (script: string, args: string[]) => execa(process.execPath, [script, ...args], { cwd, env, extendEnv: false }),
    [Symbol.asyncDispose]: () => rm(cwd, { recursive: true, force: true }),
  };
}
