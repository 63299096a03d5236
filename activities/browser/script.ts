import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'puppeteer-core';
import { PawlError } from '../../domain/reasons.ts';
import type { Run } from '../run.ts';

const SCRIPT_TIMEOUT_MS = 60_000;

/** A user's Puppeteer script: one file whose default export is `async (page, { origin }) => {}`. */
export interface Script {
  path: string;
  source: string;
}

/** Scripts run unconfined, so they come from the starting commit and never from a candidate. `key` names the setting. */
export async function readScript(run: Run, path: string, key: string): Promise<Script> {
  const source = await run.readFile(run.start, path);
  if (source) return { path, source: source.toString() };
  throw new PawlError('bad-config', `${key} names ${path}, which is not in the starting commit. Commit it first.`);
}

async function load({ path, source }: Script): Promise<(page: Page, site: { origin: string }) => unknown> {
  const dir = await mkdtemp(join(tmpdir(), 'pawl-script-'));
  try {
    const file = join(dir, basename(path));
    await writeFile(file, source);
    const { default: main } = await import(pathToFileURL(file).href);
    if (typeof main !== 'function') throw new Error('its default export is no function');
    return main;
  } catch (error) {
    throw new PawlError(
      'bad-config',
      `${path} cannot be loaded: ${(error as Error).message.replaceAll(`${dir}/`, '')}. It must be one file that ` +
        'imports only from Node itself, with `export default async (page, { origin }) => {}`.',
    );
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Rejects with what the script throws, or when its time is up. A script that cannot be loaded is a `PawlError`. */
export async function runScript(script: Script, page: Page, origin: string, timeoutMs = SCRIPT_TIMEOUT_MS) {
  const main = await load(script);
  const { promise: late, reject } = Promise.withResolvers<never>();
  using _timer = setTimeout(() => reject(new Error(`it did not finish in ${timeoutMs / 1000} s`)), timeoutMs);
  await Promise.race([main(page, { origin }), late]);
}
