import { createHash } from 'node:crypto';
import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { digestOfFile } from '../../../platform/digest.ts';
import type { RunCommits, RunConfig } from '../../../platform/runs/run.ts';
import { isHidden, resolveInside } from '../host/folder.ts';
import { ruleFilesOf } from '../host/rule-files.ts';

const READS_AT_ONCE = 32;

interface Entry {
  name: string;
  real: string;
  isFile: boolean;
}

/** Every name that can be served from `dir`, with the real path behind it. A folder reached twice is entered once. */
async function* served(root: string, dir: string, name = '', seen = new Set([dir])): AsyncGenerator<Entry> {
  const entries = await readdir(dir, { withFileTypes: true });
  for (const entry of entries.filter(({ name }) => !isHidden(name)).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(dir, entry.name);
    const real = entry.isSymbolicLink() ? await resolveInside(root, path) : path;
    if (!real) continue;
    const kind = entry.isSymbolicLink() ? await stat(real) : entry;
    yield { name: `${name}/${entry.name}`, real, isFile: kind.isFile() };
    if (kind.isDirectory() && !seen.has(real)) yield* served(root, real, `${name}/${entry.name}`, seen.add(real));
  }
}

/** Git names a changed submodule by its folder alone. */
const isAmong = (paths: Set<string>, path: string): boolean =>
  path !== '.' && (paths.has(path) || isAmong(paths, dirname(path)));

/** Equal for two builds of one run only if `serve` holds the same bytes under the same names, with the same rules for the host. */
export async function fingerprintFolder(run: RunConfig & RunCommits, build: Checkout, serve: string) {
  const dir = await resolveInside(build.root, join(build.dir, serve));
  if (!dir || !(await stat(dir)).isDirectory()) return undefined;
  const project = await realpath(build.dir);
  // Where no command writes files, git knows which ones differ from the start, and the rest need not be read.
  const changed =
    run.config.setup || run.config.build ? undefined : new Set(await run.changedPaths(run.start, build.commit));

  const describe = async ({ name, real, isFile }: Entry) => {
    const path = relative(project, real);
    const mustRead = isFile && (!changed || isAmong(changed, path) || path.startsWith('..'));
    return JSON.stringify([name, path, mustRead && (await digestOfFile(real))]);
  };
  const entries = await Array.fromAsync(served(build.root, dir));
  const hash = createHash('sha256').update(run.start);
  for (const [kind, file] of Object.entries(await ruleFilesOf(build, serve)))
    if (file) hash.update(kind + (await digestOfFile(file)));
  for (let at = 0; at < entries.length; at += READS_AT_ONCE) {
    hash.update((await Promise.all(entries.slice(at, at + READS_AT_ONCE).map(describe))).join());
    await breathe();
  }
  return hash.digest('hex');
}
