import { createHash } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { unlessMissing } from '../files.ts';
import type { Mirror } from '../git/mirror.ts';
import { lock } from '../locks.ts';
import type { Slot } from './pool.ts';
import { removeTree, stampAt } from './scratch.ts';

const MANIFEST =
  /[\t/](package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|[^/]*\.lockb?|\.npmrc|\.yarnrc(\.yml)?|requirements[^/]*\.txt|pyproject\.toml|Gemfile|go\.(mod|sum)|Cargo\.toml|composer\.json)$/;

/** The same for two commits exactly when `setup` has the same manifests to work from. */
export async function dependencyKey(mirror: Mirror, commit: string, setup: string[], scripts: string[]) {
  const inputs = (await mirror.git.fields(['ls-tree', '-r', '-z', commit])).filter(
    (entry) => MANIFEST.test(entry) || scripts.some((script) => entry.endsWith(`\t${script}`)),
  );
  const facts = [mirror.dir, process.platform, process.arch, process.versions.modules, setup, inputs];
  return createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 24);
}

async function copyTree(from: string, to: string) {
  await removeTree(to);
  await mkdir(dirname(to), { recursive: true });
  await execa('cp', ['-a', from, to]);
}

const isFolder = async (path: string) => (await unlessMissing(lstat(path)))?.isDirectory();

const stampOf = (slot: Slot) => stampAt(join(slot.home, 'installed'));

/** Copies anew each package that a step has touched since the last lease, so that none can poison the next. */
async function mend(slot: Slot, cached: string, path: string) {
  const changed = await stampOf(slot).changed(slot.root, [path]);
  const packages = new Set(changed.map((file) => file.slice(path.length + 1).split('/', 1)[0] ?? ''));
  if (packages.size === 0) return;
  const [from, to] = [join(cached, path), join(slot.root, path)];
  if (!(await isFolder(from)) || !(await isFolder(to))) return copyTree(from, to);
  const [wanted, present] = [await readdir(from), await readdir(to)];
  for (const name of present) if (!wanted.includes(name)) await removeTree(join(to, name));
  for (const name of wanted)
    if (packages.has(name) || !present.includes(name)) await copyTree(join(from, name), join(to, name));
}

/** What `setup` made, kept once for each key in a folder that no step can see. */
export function dependencyCache(root: string) {
  const listing = (key: string) => join(root, key, 'paths.json');
  const downloads = (key: string) => join(root, key, 'downloads');
  const pathsOf = async (key: string): Promise<string[] | undefined> =>
    JSON.parse((await unlessMissing(readFile(listing(key), 'utf8'))) ?? 'null') ?? undefined;

  return {
    /** Runs `install` in the slot, unless some process has done so for this key. It resolves to the paths it made. */
    async fill(key: string, slot: Slot, install: () => Promise<string[]>, signal?: AbortSignal) {
      if (await pathsOf(key)) return;
      using _lock = await lock(join(root, `${key}.lock`), 'exclusive', signal);
      if (await pathsOf(key)) return;
      await removeTree(join(root, key));
      await mkdir(downloads(key), { recursive: true });
      slot.dependencies = { key, paths: [], downloads: downloads(key) };
      const paths = await install();
      for (const path of paths) await copyTree(join(slot.root, path), join(root, key, 'files', path));
      await writeFile(`${listing(key)}.new`, JSON.stringify(paths));
      await rename(`${listing(key)}.new`, listing(key));
      await stampOf(slot).set();
      slot.dependencies = { key, paths, downloads: downloads(key) };
    },

    /** Resets the slot to a commit, with exactly these dependencies. */
    async resetWith(key: string, slot: Slot, commit: string) {
      const held = slot.dependencies?.key === key;
      const paths = (await pathsOf(key)) ?? [];
      const cached = join(root, key, 'files');
      await slot.reset(commit, held ? paths : []);
      for (const path of paths)
        await (held ? mend(slot, cached, path) : copyTree(join(cached, path), join(slot.root, path)));
      await stampOf(slot).set();
      slot.dependencies = { key, paths, downloads: downloads(key) };
    },
  };
}
