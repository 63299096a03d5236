import { createHash } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { removeTree, unlessMissing } from '../files.ts';
import type { Mirror } from '../git/mirror.ts';
import { lock } from '../locks.ts';
import type { Machine } from '../run.ts';
import { folderStore } from '../store/folder.ts';
import { getJson, putJson } from '../store/store.ts';
import type { Slot } from './pool.ts';
import { stampAt } from './scratch.ts';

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
  if (changed?.length === 0) return;
  const [from, to] = [join(cached, path), join(slot.root, path)];
  if (!changed || !(await isFolder(from)) || !(await isFolder(to))) return copyTree(from, to);
  const packages = new Set(changed.map((file) => file.slice(path.length + 1).split('/', 1)[0]));
  const [wanted, present] = [await readdir(from), await readdir(to)];
  for (const name of present) if (!wanted.includes(name)) await removeTree(join(to, name));
  for (const name of wanted)
    if (packages.has(name) || !present.includes(name)) await copyTree(join(from, name), join(to, name));
}

/** What one run of `setup` made. */
interface Install {
  paths: string[];
  /** The work tree that it ran in, and the files that name that place, as the scripts of a Python environment do. */
  root: string;
  anchored: string[];
}

/** Work trees' paths all have the same length, so this is safe in a binary file too. */
async function relocate(slot: Slot, { root, anchored }: Install) {
  const bytesOf = (path: string) => Buffer.from(path).toString('latin1');
  for (const path of anchored.map((file) => join(slot.root, file))) {
    const content = await readFile(path, 'latin1');
    if (content.includes(bytesOf(root)))
      await writeFile(
        path,
        content.replaceAll(bytesOf(root), () => bytesOf(slot.root)),
        'latin1',
      );
  }
}

/** What `setup` made, kept once for each key in a folder that no step can see. */
export function dependencyCache(dir: string, machine: Machine) {
  const cache = folderStore(dir);
  const installOf = (key: string) => getJson<Install>(cache, `${key}/install.json`);
  const filesOf = (key: string) => join(dir, key, 'files');
  const downloadsOf = (key: string) => join(dir, key, 'downloads');

  async function markHeld(slot: Slot, key: string, paths: string[]) {
    await stampOf(slot).set();
    slot.dependencies = { key, paths, downloads: downloadsOf(key) };
  }

  return {
    /** Runs `install` in the slot, unless some process has done so for this key. It resolves to the paths it made. */
    async fill(key: string, slot: Slot, install: () => Promise<string[]>, signal?: AbortSignal) {
      if (await installOf(key)) return;
      using _lock = await lock(join(dir, `${key}.lock`), 'exclusive', signal);
      if (await installOf(key)) return;
      await removeTree(join(dir, key));
      for (const folder of [filesOf(key), downloadsOf(key)]) await mkdir(folder, { recursive: true });
      await markHeld(slot, key, []);
      const paths = await install();
      using _busy = await machine.busy(signal);
      for (const path of paths) await copyTree(join(slot.root, path), join(filesOf(key), path));
      const { stdout } = await execa('grep', ['-rlF', '--null', slot.root, '.'], { cwd: filesOf(key), reject: false });
      await putJson(cache, `${key}/install.json`, {
        paths,
        root: slot.root,
        anchored: stdout.split('\0').slice(0, -1),
      });
      await markHeld(slot, key, paths);
    },

    /** Resets the slot to a commit, with exactly these dependencies. */
    async resetWith(key: string, slot: Slot, commit: string, signal?: AbortSignal) {
      const held = slot.dependencies?.key === key;
      const install = (await installOf(key)) as Install;
      const { paths } = install;
      await slot.reset(commit, held ? paths : []);
      // A whole copy is heavy enough to disturb a measurement.
      using _busy = held ? undefined : await machine.busy(signal);
      for (const path of paths)
        await (held ? mend(slot, filesOf(key), path) : copyTree(join(filesOf(key), path), join(slot.root, path)));
      if (install.root !== slot.root) await relocate(slot, install);
      await markHeld(slot, key, paths);
    },
  };
}
