// How what `setup` made gets out of the work tree that it ran in, and into others.

import { cp, lstat, mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { removeTree, unlessMissing } from '../files.ts';
import { removeInside } from './copied.ts';
import type { Slot } from './pool.ts';
import { stampAt } from './scratch.ts';

/** What one run of `setup` left. */
export interface Output {
  /** What is not in the commit; a whole folder is one entry. */
  paths: string[];
  /** The committed files that it wrote or removed. */
  written: string[];
  /** The work tree that it ran in, and the files and links that name that place, as those of a Python environment do. */
  root: string;
  anchored: string[];
  links: string[];
}

/** `path` below `from` takes the place of that below `to`. */
async function copyTree(from: string, to: string, path: string) {
  await removeInside(to, join(to, path));
  await mkdir(dirname(join(to, path)), { recursive: true });
  await execa('cp', ['-a', join(from, path), join(to, path)]);
}

/** The same for many small files, without a process for each. One that `from` lacks is removed. */
export async function copyFiles(from: string, to: string, paths: string[]) {
  for (const path of paths) {
    await removeInside(to, join(to, path));
    await unlessMissing(cp(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true }));
  }
}

const isFolder = async (path: string) => (await unlessMissing(lstat(path)))?.isDirectory();

export const installStamp = (slot: Slot) => stampAt(join(slot.home, 'installed'));

/** Copies what `setup` left in the slot into the folder `kept`. */
export async function keepOutput(slot: Slot, kept: string, written: string[]): Promise<Output> {
  const { root } = slot;
  const paths = await slot.untracked();
  await mkdir(kept, { recursive: true });
  for (const path of paths) await copyTree(root, kept, path);
  await copyFiles(root, kept, written);
  const list = async (program: string, args: string[]) =>
    (await execa(program, args, { cwd: kept, reject: false })).stdout.split('\0').slice(0, -1);
  return {
    paths,
    written,
    root,
    anchored: await list('grep', ['-rlF', '--null', root, '.']),
    links: await list('find', ['.', '-lname', `${root.replace(/[\\*?[]/g, '\\$&')}*`, '-print0']),
  };
}

export async function copyOutput(slot: Slot, kept: string, { paths }: Output) {
  for (const path of paths) await copyTree(kept, slot.root, path);
}

/** Copies anew each package that a step has touched since the last lease, so that none can poison the next. */
export async function mendOutput(slot: Slot, kept: string, { paths }: Output) {
  for (const path of paths) {
    const changed = await installStamp(slot).changed(slot.root, [path]);
    if (changed?.length === 0) continue;
    const [from, to] = [join(kept, path), join(slot.root, path)];
    if (!changed || !(await isFolder(from)) || !(await isFolder(to))) {
      await copyTree(kept, slot.root, path);
      continue;
    }
    const packages = new Set(changed.map((file) => file.slice(path.length + 1).split('/', 1)[0]));
    const [wanted, present] = [await readdir(from), await readdir(to)];
    for (const name of present) if (!wanted.includes(name)) await removeTree(join(to, name));
    for (const name of wanted) if (packages.has(name) || !present.includes(name)) await copyTree(from, to, name);
  }
}

/** Work trees' paths all have the same length, so this is safe in a binary file too. */
export async function relocate(slot: Slot, { root, anchored, links }: Output) {
  if (root === slot.root) return;
  const [old, own] = [root, slot.root].map((path) => Buffer.from(path).toString('latin1')) as [string, string];
  for (const path of anchored.map((file) => join(slot.root, file))) {
    const content = await unlessMissing(readFile(path, 'latin1'));
    if (content?.includes(old)) await writeFile(path, content.split(old).join(own), 'latin1');
  }
  for (const path of links.map((file) => join(slot.root, file))) {
    const target = (await unlessMissing(lstat(path)))?.isSymbolicLink() ? await readlink(path) : '';
    if (!target.startsWith(root)) continue;
    await rm(path);
    await symlink(slot.root + target.slice(root.length), path);
  }
}
