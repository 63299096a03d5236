// How the user's own git sees their repository, beyond what the commits say. It is read when a run begins and kept in
// the store, since a worker may have neither the repository nor the user's home.

import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { unlessMissing } from '../files.ts';
import { type Git, gitIn } from './git.ts';

/** What a filter does: rewrite a file as it is added, also as it is checked out, or both in one long process. */
type FilterKind = 'clean' | 'clean-and-smudge' | 'process';

export interface GitView {
  /** The user's ignore file, then the repository's, which overrides it. */
  exclude: string;
  attributes: { user: string; repository: string };
  /** Settings of the section `core`. */
  core: Record<string, string>;
  /** The filters that the user has set up, by name. Their commands may hold keys, and stay where they are. */
  filters: Record<string, FilterKind>;
  /** Left out where a checkout holds its commit alone. */
  history?: History;
}

export interface History {
  /** Changes with the start and with any tag. */
  id: string;
  /** The tags, as the lines of a `packed-refs` file. */
  tags: string;
  /** Where a shallow clone ends. */
  shallow: string;
}

/** For a run that an earlier version of pawl began. */
export const PLAIN_VIEW: GitView = { exclude: '', attributes: { user: '', repository: '' }, core: {}, filters: {} };

export const viewKey = (run: string) => `runs/${run}/git/view.json`;

/** The settings whose names match, in the order in which they override each other. */
async function settingsLike(git: Git, pattern: string, type: string[] = []) {
  const found = (await git.ask(['config', '-z', ...type, '--get-regexp', pattern])) ?? '';
  return [...found.matchAll(/([^\n\0]+)\n([^\0]+)\0/g)].map(([, name = '', value = '']) => [name, value] as const);
}

async function readCore(git: Git) {
  const names = '^core\\.(autocrlf|filemode|ignorecase|precomposeunicode)$';
  const found = await settingsLike(git, names, ['--type=bool-or-str']);
  const core = Object.fromEntries(found.map(([name, value]) => [name.slice('core.'.length), value]));
  // Both store the same. With `true`, a checkout's shell scripts would get line endings that they cannot run with.
  return core.autocrlf === 'true' ? { ...core, autocrlf: 'input' } : core;
}

async function readFilters(git: Git): Promise<GitView['filters']> {
  const commands = new Map(await settingsLike(git, '^filter\\..+\\.(clean|smudge|process)$'));
  const filters: GitView['filters'] = {};
  for (const key of commands.keys()) {
    const name = key.slice('filter.'.length, key.lastIndexOf('.'));
    const [clean, smudge = 'cat', longRunning] = ['clean', 'smudge', 'process'].map((part) =>
      commands.get(`filter.${name}.${part}`),
    );
    // Git LFS writes into the repository even as a plain clean filter.
    if (longRunning || name === 'lfs') filters[name] = 'process';
    else if (clean) filters[name] = smudge === 'cat' ? 'clean' : 'clean-and-smudge';
  }
  return filters;
}

/** A file of the repository's `.git`, which a linked work tree shares with the main one. Empty if there is none. */
export async function readGitFile(root: string, name: string) {
  const path = resolve(root, await gitIn(root).text(['rev-parse', '--git-path', name]));
  return (await unlessMissing(readFile(path, 'utf8'))) ?? '';
}

export async function readView(root: string): Promise<GitView> {
  const git = gitIn(root);
  const named = new Map(await settingsLike(git, '^core\\.(excludes|attributes)file$', ['--type=path']));
  const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  const readUsers = async (setting: string, usual: string) =>
    (await unlessMissing(readFile(resolve(root, named.get(setting) ?? join(configHome, 'git', usual)), 'utf8'))) ?? '';
  return {
    exclude: `${await readUsers('core.excludesfile', 'ignore')}\n${await readGitFile(root, 'info/exclude')}`,
    attributes: {
      user: await readUsers('core.attributesfile', 'attributes'),
      repository: await readGitFile(root, 'info/attributes'),
    },
    core: await readCore(git),
    filters: await readFilters(git),
  };
}

interface GitDir {
  view: GitView;
  commit: string;
  /** The folders that it borrows objects from. */
  objects: string[];
  /** Further files, by name. */
  files?: Record<string, string>;
}

/** Makes a repository at `dir` that is on `commit`, and treats files as the user's does. It has no hook or filter. */
export async function writeGitDir(dir: string, { view, commit, objects, files }: GitDir) {
  const isSha256 = commit.length === 64;
  const core = { ...view.core, attributesFile: join(dir, 'info', 'user-attributes') };
  const config = [
    `[core]\nrepositoryFormatVersion = ${isSha256 ? 1 : 0}`,
    ...Object.entries(core).map(([name, value]) => `${name} = ${JSON.stringify(value)}`),
    '[user]\nname = pawl\nemail = pawl@localhost',
    // To find a rename git reads the files of older commits, which are not here.
    '[diff]\nrenames = false',
    isSha256 ? '[extensions]\nobjectFormat = sha256\n' : '',
  ];
  const all = {
    HEAD: 'ref: refs/heads/main\n',
    'refs/heads/main': `${commit}\n`,
    config: config.join('\n'),
    'objects/info/alternates': `${objects.join('\n')}\n`,
    'info/exclude': view.exclude,
    'info/attributes': view.attributes.repository,
    'info/user-attributes': view.attributes.user,
    ...files,
  };
  await rm(dir, { recursive: true, force: true });
  await Promise.all(
    Object.entries(all).map(async ([name, content]) => {
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), content);
    }),
  );
}
