// What one run of `setup` depended on, and whether it would do the same on another commit.

import { lstat, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { within } from '../confinement/paths.ts';
import { unlessMissing } from '../files.ts';
import { isPlainFile, type PathChange } from '../git/changes.ts';
import { type Visibility, visibilityIn, watch } from './reads.ts';
import type { Worktree } from './worktree.ts';

/** Whatever asks git for the commit, a tag or the state of the files reads one of these. `git config` does not. */
const GIT_STATE = ['.git/refs/heads/main', '.git/packed-refs', '.git/index'];
const MOST_TEXT_BYTES = 5e6;
const FOLDER = '040000';

const CONFIG = /(^|\/)pawl\.ya?ml$/;
/** No tool takes its settings from such a file unless it is told to. */
const PROSE = /\.(md|markdown|rst|adoc|txt)$|(^|\/)(README|LICEN[CS]E|CHANGELOG|NOTES|NOTICE|AUTHORS)$/i;
/** Its words are the names of other people's packages. */
const LOCKFILE = /([-.]lock(b|\.json|\.yaml)?|shrinkwrap\.json|go\.sum)$/;
/** It also names the files of the tests, the build and the package itself, which `setup` has no use for. */
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|composer\.json)$/;
const WORD = /[^\s"'`/\\,;:=()<>[\]{}|&$*]+/g;

export interface Inputs {
  visibility: Visibility;
  usesGit: boolean;
  /** The committed files that it read or wrote. */
  files: string[];
  /** An empty file can be copied without being read. */
  empty: string[];
  listed: string[];
  /** The folders in which it started or read a file, and all above them. */
  visited: string[];
  /** The words of its command and scripts, and those of manifests. Left out if it read too much to keep them. */
  words?: { scripts: string[]; manifests: string[] };
}

const foldersAbove = (path: string): string[] =>
  path === '.' ? [] : [posix.dirname(path), ...foldersAbove(posix.dirname(path))];

const wordsIn = (text: string) => text.match(WORD) ?? [];

async function wordsOf(root: string, command: string, files: { path: string; size: number }[]) {
  const texts = files.filter(({ path }) => !LOCKFILE.test(path) && !PROSE.test(path));
  if (texts.reduce((sum, { size }) => sum + size, 0) > MOST_TEXT_BYTES) return undefined;
  const words = { scripts: new Set(wordsIn(command)), manifests: new Set<string>() };
  for (const { path } of texts) {
    // pawl is not confined, and follows no link.
    if (!(await unlessMissing(lstat(join(root, path))))?.isFile()) continue;
    for (const word of wordsIn(await readFile(join(root, path), 'utf8')))
      words[MANIFEST.test(path) ? 'manifests' : 'scripts'].add(word);
  }
  return { scripts: [...words.scripts], manifests: [...words.manifests] };
}

/** Runs `setup` by `work`, and resolves to what it depended on, and to the committed files that it wrote or removed. */
export async function observeSetup(
  tree: Worktree,
  { command, subdir }: { command: string; subdir: string },
  work: () => Promise<void>,
): Promise<{ inputs: Inputs; written: string[] }> {
  const tracked = new Set(await tree.tracked());
  const folders = new Set([...tracked].flatMap(foldersAbove));
  const seen = await watch(tree.root, [...tracked, ...folders, ...GIT_STATE], work);
  const used = seen.filter(({ use }) => use !== 'untouched');
  const files = used.filter(({ path }) => tracked.has(path));
  // Watching gave each file new times, and git would write them all again.
  await tree.git.ask(['update-index', '-q', '--refresh']);
  return {
    written: files.filter(({ use }) => use === 'written').map(({ path }) => path),
    inputs: {
      visibility: await visibilityIn(tree.home),
      usesGit: seen.some(({ path, use }) => GIT_STATE.includes(path) && use !== 'untouched'),
      files: files.map(({ path }) => path),
      empty: seen.filter(({ path, size }) => tracked.has(path) && size === 0).map(({ path }) => path),
      listed: used.filter(({ path }) => folders.has(path)).map(({ path }) => path),
      visited: [...new Set([subdir, ...[subdir, ...files.map(({ path }) => path)].flatMap(foldersAbove)])],
      // What it wrote may be of any size now.
      words: await wordsOf(
        tree.root,
        command,
        files.filter(({ use }) => use === 'read'),
      ),
    },
  };
}

/**
 * Whether `setup` might have done anything else after these changes, which include those of folders. `made` is what
 * it left behind.
 *
 * Asking whether a file is there leaves no trace. So a file that comes or goes counts wherever `setup` could have
 * found it: in a folder that it listed, by a name that it was given, or among a tool's settings, which lie in or
 * above the folders that it worked in.
 */
export function isAffected(inputs: Inputs, made: string[], changes: PathChange[]): boolean {
  const { visibility, words } = inputs;
  if (visibility === 'none') return changes.some(({ path, after }) => after.mode !== FOLDER && !CONFIG.test(path));
  const [files, empty] = [new Set(inputs.files), new Set(inputs.empty)];
  const [listed, visited] = [new Set(inputs.listed), new Set(inputs.visited)];
  const [scripts, manifests] = [new Set(words?.scripts), new Set(words?.manifests)];
  const reshaped = new Set(changes.filter(({ before, after }) => before.mode !== after.mode).map(({ path }) => path));

  const inScripts = (name: string) => wordsIn(name).every((word) => scripts.has(word));
  const isNamed = (name: string) => inScripts(name) || wordsIn(name).every((word) => manifests.has(word));

  function couldFind({ path, before, after }: PathChange) {
    const { dir, base, name } = posix.parse(path);
    if (!words || listed.has(dir || '.') || isNamed(base) || isNamed(name)) return true;
    // A script may put a name together, as in `src/$name`.
    if (dir && inScripts(posix.basename(dir))) return true;
    if (PROSE.test(path) || [before.mode, after.mode].includes(FOLDER)) return false;
    return visited.has(foldersAbove(path).find((folder) => !reshaped.has(folder)) ?? '.');
  }

  return changes.some((change) => {
    const { path, after } = change;
    if (files.has(path) || LOCKFILE.test(path) || MANIFEST.test(path)) return true;
    if (CONFIG.test(path)) return false;
    if (path.endsWith('.gitattributes')) return true;
    if (reshaped.has(path)) return couldFind(change) || made.some((own) => within(own, path) || within(path, own));
    if (!isPlainFile(after)) return false;
    // A script that names a file may ask only for its size.
    return visibility === 'all' && !empty.has(path) ? inScripts(posix.basename(path)) : couldFind(change);
  });
}
