import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Result } from 'lighthouse';
import type { Throttling } from '../../domain/measurement/results.ts';
import type { Values } from '../../domain/measurement/samples.ts';
import { findBrowser } from '../../platform/browser/find.ts';
import { CLOSED_NETWORK_FLAGS } from '../../platform/browser/launch.ts';
import { CATEGORIES, METRICS } from '../../targets/site/lighthouse/presets.ts';

const CLI = fileURLToPath(import.meta.resolve('lighthouse/cli/index.js'));

/** Runs Google's own tools in a scratch folder, on pawl's browser, which then resolves no outside host. */
export async function stockTools() {
  const cwd = await mkdtemp(join(tmpdir(), 'stock-'));
  const CHROME_PATH = join(cwd, 'chrome');
  const flags = ['--headless=new', '--no-proxy-server', '--ignore-certificate-errors', ...CLOSED_NETWORK_FLAGS];
  const words = [findBrowser(), ...flags].map((word) => `'${word}'`);
  await writeFile(CHROME_PATH, `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o755 });
  const env = { PATH: process.env.PATH, HOME: cwd, CHROME_PATH, CI: '1', NO_UPDATE_NOTIFIER: '1' };
  const run = (script: string, args: string[]) =>
    execa(process.execPath, [script, ...args], { cwd, env, extendEnv: false });

  /** One run of the `lighthouse` command, with its values under pawl's names. */
  async function sample(url: string, throttling: Throttling = 'simulated'): Promise<Values> {
    const method = `--throttling-method=${throttling === 'applied' ? 'devtools' : 'simulate'}`;
    const { stdout } = await run(CLI, [url, method, '--output=json', '--quiet', '--no-enable-error-reporting']);
    const { categories, audits }: Result = JSON.parse(stdout);
    return Object.fromEntries([
      ...CATEGORIES.map((id) => [id, Math.round((categories[id]?.score ?? Number.NaN) * 100)]),
      ...Object.entries(METRICS).map(([name, id]) => [name, audits[id]?.numericValue]),
    ]);
  }

  return { run, sample, [Symbol.asyncDispose]: () => rm(cwd, { recursive: true, force: true }) };
}
