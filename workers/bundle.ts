import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { glob, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { lock } from '../platform/locks.ts';
import { folderStore } from '../platform/store/folder.ts';

export const PREBUILT_BUNDLE = join(PACKAGE_ROOT, 'dist', 'workflow-bundle.js');

export async function bundleWorkflows(): Promise<string> {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(PACKAGE_ROOT, 'workflows', 'index.ts'),
    payloadConverterPath: join(PACKAGE_ROOT, 'workflows', 'payloads.ts'),
    logger: new DefaultLogger('ERROR'),
  });
  return code;
}

/** The workflows' code: prebuilt in a package; in a checkout, built once for each state of the source. */
export async function workflowBundle(): Promise<string> {
  if (extname(import.meta.filename) === '.js') return readFile(PREBUILT_BUNDLE, 'utf8');
  const sources = await Array.fromAsync(
    glob(['{workflows,domain}/**/*.ts', 'package-lock.json'], { cwd: PACKAGE_ROOT }),
  );
  const hash = createHash('sha256');
  for (const source of await Promise.all(sources.sort().map((path) => readFile(join(PACKAGE_ROOT, path)))))
    hash.update(source);
  const name = `${hash.digest('hex').slice(0, 16)}.js`;
  const cache = folderStore(join(PACKAGE_ROOT, '.cache', 'workflows'));
  if (!existsSync(cache.locate(name))) {
    using _lock = await lock(cache.locate('.lock'), 'exclusive');
    if (!existsSync(cache.locate(name))) await cache.put(name, await bundleWorkflows());
  }
  return readFile(cache.locate(name), 'utf8');
}
