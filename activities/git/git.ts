import { execa, type Options } from 'execa';
import { PawlError } from '../../domain/reasons.ts';

/** Settings that would make git run a program, or write where it was only asked to read. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'filter.lfs.process=',
  'filter.lfs.clean=',
  'filter.lfs.required=false',
  'gc.auto=0',
  'gc.packRefs=false',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

const IDENTITY = {
  GIT_AUTHOR_NAME: 'pawl',
  GIT_AUTHOR_EMAIL: 'pawl@localhost',
  GIT_COMMITTER_NAME: 'pawl',
  GIT_COMMITTER_EMAIL: 'pawl@localhost',
};

/** For pawl's own repositories, on which the user's git config must have no effect. */
export const WITHOUT_USER_CONFIG = { HOME: '/dev/null', XDG_CONFIG_HOME: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

type GitOptions = Pick<Options, 'input' | 'maxBuffer' | 'cancelSignal'>;

export type Git = ReturnType<typeof gitIn>;

/** Git in one folder. No `GIT_*` variable of the caller's gets through, so pawl also works from inside a hook. */
export function gitIn(cwd: string, env: Record<string, string> = {}) {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const base = {
    cwd,
    extendEnv: false,
    env: {
      PATH,
      HOME,
      XDG_CONFIG_HOME,
      LC_ALL: 'C',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_NO_LAZY_FETCH: '1',
      ...IDENTITY,
      ...env,
    },
    maxBuffer: 1e9,
  };
  const spawn = (args: string[], options: GitOptions & Pick<Options, 'buffer'> = {}) =>
    execa('git', [...SETTINGS, ...args], { ...base, ...options, encoding: 'buffer', stripFinalNewline: false });
  const bytes = async (args: string[], options?: GitOptions) => {
    const { stdout } = await spawn(args, options).catch((error) => {
      if (error.code === 'ENOENT') throw new PawlError('missing-tool', `git cannot be run in ${cwd}. Is it installed?`);
      throw error;
    });
    return Buffer.from(stdout as Uint8Array);
  };
  const text = async (args: string[], options?: GitOptions) =>
    (await bytes(args, options)).toString().replace(/\n$/, '');
  return {
    /** The process itself, for a pipe. */
    spawn,
    bytes,
    text,
    /** The fields of an output that `-z` separates. */
    fields: async (args: string[], options?: GitOptions) => (await text(args, options)).split('\0').slice(0, -1),
    /** The output, or undefined if git says no. */
    ask: (args: string[], options?: GitOptions) =>
      text(args, options).catch((error) => {
        if (error.exitCode === undefined) throw error;
        return undefined;
      }),
    with: (more: Record<string, string>) => gitIn(cwd, { ...env, ...more }),
  };
}

/** What git printed when it failed. */
export const complaint = (error: unknown) =>
  Buffer.from((error as { stderr?: Uint8Array }).stderr ?? String(error))
    .toString()
    .trim();

/** Copies the objects of these revisions, without touching a ref, `FETCH_HEAD` or a hook on either side. */
export async function copyObjects(from: Git, to: Git, revisions: string[]): Promise<void> {
  await from
    .spawn(['pack-objects', '--revs', '--stdout', '--quiet', '--delta-base-offset'], {
      input: `${revisions.join('\n')}\n`,
      buffer: { stdout: false },
    })
    .pipe(to.spawn(['index-pack', '--stdin']));
}
