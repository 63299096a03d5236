import { glob, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlError } from '../domain/reasons.ts';
import { tail } from '../domain/text.ts';
import { variablesNamed } from '../platform/confinement/environment.ts';
import { complaint } from '../platform/git/failures.ts';
import { createBare, gitInBare, settingsAsVariables } from '../platform/git/git.ts';
import type { RunCommits } from '../platform/runs/run.ts';
import type { Access } from './access.ts';

const TRANSFER_MS = 30 * 60_000;
const PROXIES = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
const CERTIFICATES = ['GIT_SSL_CAINFO', 'GIT_SSL_CAPATH', 'SSL_CERT_FILE', 'SSL_CERT_DIR'];

/** What git says when the forge has understood and declined. A branch that has just appeared is not among them. */
const DECLINED =
  /could not read Username|Authentication failed|repository .* not found|returned error: (30\d|40[0-7]|413)|remote rejected\].*(declined|refusing|den(y|ied))/;
/** A hook that has crashed declines too. */
const FORGE_FAILED = /^remote:.*internal (server |api )?(error|unreachable)/im;

export type Clone = Awaited<ReturnType<typeof openClone>>;

/**
 * pawl's own copy of what the forge holds, kept so that the next fetch is small. The user's repository plays no part.
 * The caller has the turn, so a lock or half a pack in it was left by a git that was killed.
 */
export async function openClone(
  { mirror, start }: RunCommits,
  { git: { url, authorization } }: Access,
  signal: AbortSignal,
) {
  const dir = mirror.dir.replace(/\.git$/, '.forge.git');
  await createBare(dir, start);
  for await (const left of glob(['*.lock', 'refs/**/*.lock', 'objects/pack/tmp_*'], { cwd: dir }))
    await rm(join(dir, left), { force: true });

  const git = gitInBare(dir);
  const online = git.with({
    ...variablesNamed([...PROXIES, ...CERTIFICATES]),
    ...settingsAsVariables({
      'http.extraHeader': `Authorization: ${authorization}`,
      'http.followRedirects': 'false',
      'http.lowSpeedLimit': '1',
      'http.lowSpeedTime': '120',
    }),
    GIT_TERMINAL_PROMPT: '0',
  });
  // The transfer is the work of git's children, which would outlive it.
  const limits = { cancelSignal: signal, timeout: TRANSFER_MS, killDescendants: true };
  const talk = (command: string[], ...refs: string[]) =>
    online.text([...command, url, ...refs], limits).catch((error) => {
      const said = complaint(error);
      const message = `git ${command[0]} failed for ${url}: ${tail(said, 1000)}`;
      if (!DECLINED.test(said) || FORGE_FAILED.test(said)) throw new Error(message);
      throw new PawlError(
        'refused',
        `${message}\nCheck that the remote is up to date, and that the token may write there.`,
      );
    });

  return {
    git,

    async defaultBranch(): Promise<string | undefined> {
      return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(await talk(['ls-remote', '--symref'], 'HEAD'))?.[1];
    },

    /** Fetches a branch, and resolves to its tip if the forge has it. */
    async fetch(branch: string, role: 'base' | 'head'): Promise<string | undefined> {
      const ref = `refs/heads/${branch}`;
      if (!(await talk(['ls-remote'], ref)).split('\n').some((line) => line.endsWith(`\t${ref}`))) return undefined;
      const copy = `refs/forge/${role}`;
      await talk(['fetch', '--quiet', '--no-tags'], `+${ref}:${copy}`);
      return git.text(['rev-parse', '--verify', copy]);
    },

    push: (commit: string, branch: string) => talk(['push', '--quiet'], `${commit}:refs/heads/${branch}`),

    /** How far `tip` is ahead of `commit`; undefined if it does not descend from it. */
    async distance(commit: string, tip: string): Promise<number | undefined> {
      if ((await git.ask(['merge-base', '--is-ancestor', commit, tip])) === undefined) return undefined;
      return Number(await git.text(['rev-list', '--count', `${commit}..${tip}`]));
    },
  };
}
