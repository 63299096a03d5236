import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { createRequire, stripTypeScriptTypes } from 'node:module';
import type { Page } from 'puppeteer-core';
import { PawlError } from '../../domain/reasons.ts';
import { unlessThrown } from '../../platform/errors.ts';
import type { RunCommits } from '../../platform/runs/run.ts';

const SCRIPT_TIMEOUT_MS = 60_000;

/** A user's Puppeteer script: one file whose default export is `async (page, { origin }) => {}`. */
export interface Script {
  path: string;
  source: string;
}

/** Scripts run unconfined, so they come from the starting commit and never from a candidate. `key` names the setting. */
export async function readScript(run: RunCommits, path: string, key: string): Promise<Script> {
  const source = await run.readFile(run.start, path);
  if (source) return { path, source: source.toString() };
  throw new PawlError('bad-config', `${key} names ${path}, which is not in the starting commit. Commit it first.`);
}

/** From memory, so that a killed worker leaves no copy. As in Node, what does not parse as CommonJS is an ES module. */
async function evaluate(code: string): Promise<unknown> {
  const body = unlessThrown(() => new Function('module', 'exports', 'require', code.replace(/^\uFEFF?#!/, '//')));
  if (!body) {
    const url = `data:text/javascript;base64,${Buffer.from(code).toString('base64')}#${randomUUID()}`;
    return (await import(url)).default;
  }
  const module = { exports: {} };
  body(module, module.exports, createRequire(process.execPath));
  return module.exports;
}

async function load({ path, source }: Script) {
  try {
    const main = await evaluate(/\.[cm]?ts$/.test(path) ? stripTypeScriptTypes(source) : source);
    if (typeof main !== 'function') throw new Error('its default export is no function');
    return main as (page: Page, site: { origin: string }) => unknown;
  } catch (error) {
    throw new PawlError(
      'bad-config',
      `${path} cannot be loaded: ${(error as Error).message.replace(/data:text[^\s"']*/g, path)}. It must be one file that ` +
        'imports only from Node itself, with `export default async (page, { origin }) => {}`.',
    );
  }
}

/** Throws `bad-config` for a script that is not there or cannot be loaded. */
export const checkScript = async (run: RunCommits, path: string, key: string) =>
  void (await load(await readScript(run, path, key)));

/** Holds, for all that a script sets off, the way to fail that script. */
const failScript = new AsyncLocalStorage<(error: unknown) => void>();

/** A promise that a script forgets to await rejects when its tab closes. That must not end the worker. */
function onStrayRejection(error: unknown) {
  const fail = failScript.getStore();
  if (fail) fail(error);
  else if (process.listenerCount('unhandledRejection') === 1) throw error;
}

/** Rejects with what the script throws, or when its time is up. A script that cannot be loaded is a `PawlError`. */
export async function runScript(script: Script, page: Page, origin: string, timeoutMs = SCRIPT_TIMEOUT_MS) {
  const main = await load(script);
  process.off('unhandledRejection', onStrayRejection).on('unhandledRejection', onStrayRejection);
  const { promise: failed, reject } = Promise.withResolvers<never>();
  using _timer = setTimeout(() => reject(new Error(`it did not finish in ${timeoutMs / 1000} s`)), timeoutMs);
  await Promise.race([failScript.run(reject, async () => main(page, { origin })), failed]);
}
