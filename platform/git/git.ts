import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { type ExecaError, execa, type Options } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { complaint, GitError, missingObjects } from './failures.ts';

const SETTINGS = [
  // Against all that would make git run a program, or write where it was only asked to read.
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'commit.gpgSign=false',
  'filter.lfs.process=',
  'filter.lfs.clean=',
  'filter.lfs.required=false',
  'gc.auto=0',
  'gc.packRefs=false',
  'maintenance.auto=false',
  // Against all that would change what git prints, or how a message of pawl's is read.
  'core.quotePath=false',
  'core.useReplaceRefs=false',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'log.follow=false',
  'log.showSignature=false',
].flatMap((setting) => ['-c', setting]);

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_LAZY_FETCH: '1',
  GIT_AUTHOR_NAME: 'pawl',
  GIT_AUTHOR_EMAIL: 'pawl@localhost',
  GIT_COMMITTER_NAME: 'pawl',
  GIT_COMMITTER_EMAIL: 'pawl@localhost',
};

/** For pawl's own repositories, on which the user's git config must have no effect. Their refs are plain files. */
export const WITHOUT_USER_CONFIG = {
  HOME: '/dev/null',
  XDG_CONFIG_HOME: '/dev/null',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_DEFAULT_REF_FORMAT: 'files',
};

/** Settings as variables. Unlike a command line, other users cannot read those. */
export function settingsAsVariables(settings: Record<string, string>): Record<string, string> {
  const entries = Object.entries(settings);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(entries.length)],
    ...entries.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  ]);
}

function failureOf(command: string, error: ExecaError): Error {
  if (error.code === 'ENOENT' && existsSync(error.cwd))
    return new PawlError('missing-tool', 'git cannot be run. Is it installed?');
  const failure = new GitError(command, error);
  return /could not fetch \w+ from promisor remote/.test(failure.said) ? missingObjects(error.cwd) : failure;
}

type GitOptions = Pick<Options, 'input' | 'maxBuffer' | 'cancelSignal' | 'timeout' | 'killDescendants'>;

export type Git = ReturnType<typeof gitIn>;

/**
 * Git in one folder. No variable that names a repository gets through, so pawl also works from inside a hook. Those
 * that name the user's config do, since it holds `safe.directory`.
 */
export function gitIn(cwd: string, env: Record<string, string> = {}) {
  const { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = process.env;
  const base = {
    cwd,
    extendEnv: false,
    env: { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, ...ENVIRONMENT, ...env },
    maxBuffer: 1e9,
  };
  const spawn = (args: string[], options: GitOptions & Pick<Options, 'buffer'> = {}) =>
    execa('git', [...SETTINGS, ...args], { ...base, ...options, encoding: 'buffer', stripFinalNewline: false });
  const bytes = async (args: string[], options?: GitOptions) => {
    const { stdout } = await spawn(args, options).catch((error) => {
      throw failureOf(args.find((word) => /^\w[\w-]*$/.test(word)) ?? '', error);
    });
    return Buffer.from(stdout as Uint8Array);
  };
  const text = async (args: string[], options?: GitOptions) =>
    (await bytes(args, options)).toString().replace(/\n$/, '');
  const ask = (args: string[], options?: GitOptions) =>
    text(args, options).catch((error) => {
      if (/not a git repository|dubious ownership/.test(complaint(error))) throw error;
      return undefined;
    });
  return {
    /** The process itself, for a pipe. */
    spawn,
    bytes,
    text,
    /** The fields of an output that `-z` separates. */
    fields: async (args: string[], options?: GitOptions) => (await text(args, options)).split('\0').slice(0, -1),
    /** The output, or undefined if git says no. A repository that it cannot open has given no answer. */
    ask,
    /** The id of the object that a name stands for, if there is one. */
    resolve: (name: string) => ask(['rev-parse', '--verify', '--end-of-options', name]),
    /** A file of a commit, by its path from the top. Undefined if that names nothing, or a folder. */
    async file(commit: string, path: string) {
      const name = `${commit}:${path}`;
      return (await ask(['cat-file', '-t', name])) === 'blob' ? bytes(['cat-file', 'blob', name]) : undefined;
    },
    with: (more: Record<string, string>) => gitIn(cwd, { ...env, ...more }),
  };
}

/** Git in one of pawl's own repositories, which have no work tree. */
export const gitInBare = (dir: string) => gitIn(dir, { ...WITHOUT_USER_CONFIG, GIT_DIR: dir });

/** Makes an empty repository for commits like `commit`. It appears whole or not at all; the caller holds a lock. */
export async function createBare(dir: string, commit: string): Promise<void> {
  if (existsSync(dir)) return;
  const unfinished = `${dir}.new`;
  await rm(unfinished, { recursive: true, force: true });
  await mkdir(unfinished, { recursive: true });
  const format = `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`;
  await gitIn(unfinished, WITHOUT_USER_CONFIG).text(['init', '--quiet', '--bare', '--template=', format]);
  await rename(unfinished, dir);
}

/** Copies the objects of these revisions, without touching a ref, `FETCH_HEAD` or a hook on either side. */
export async function copyObjects(from: Git, to: Git, revisions: string[], options: string[] = []): Promise<void> {
  const packing = from.spawn(['pack-objects', '--revs', '--stdout', '--quiet', '--delta-base-offset', ...options], {
    input: `${revisions.join('\n')}\n`,
    buffer: { stdout: false },
  });
  await packing.pipe(to.spawn(['index-pack', '--stdin'])).catch(async (error) => {
    // Where the pack ends early, the reason is with its maker.
    if (/early EOF/.test(error.message))
      await packing.catch((cause) => Promise.reject(failureOf('pack-objects', cause)));
    throw failureOf('index-pack', error);
  });
}
