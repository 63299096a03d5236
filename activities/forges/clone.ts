import { mkdir } from 'node:fs/promises';
import { PawlError } from '../../domain/reasons.ts';
import { tail } from '../../domain/text.ts';
import { variablesNamed } from '../confinement/environment.ts';
import { complaint, gitIn, WITHOUT_USER_CONFIG } from '../git/git.ts';
import type { Run } from '../run.ts';
import type { Access } from './access.ts';

const TRANSFER_MS = 30 * 60_000;
const PROXIES = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
const CERTIFICATES = ['GIT_SSL_CAINFO', 'GIT_SSL_CAPATH', 'SSL_CERT_FILE', 'SSL_CERT_DIR'];

/** What git says when the forge has understood and declined. */
const DECLINED = /could not read Username|Authentication failed|not found|returned error: (30\d|40[0-7])|rejected\]/;

export type Clone = Awaited<ReturnType<typeof openClone>>;

/** pawl's own copy of what the forge holds, kept so that the next fetch is small. The user's repository plays no part. */
export async function openClone({ mirror, start }: Run, { git: { url, authorization } }: Access, signal: AbortSignal) {
  const dir = mirror.dir.replace(/\.git$/, '.forge.git');
  await mkdir(dir, { recursive: true });
  const git = gitIn(dir, { ...WITHOUT_USER_CONFIG, GIT_DIR: dir });
  await git.text(['init', '--bare', '--template=', `--object-format=${start.length === 64 ? 'sha256' : 'sha1'}`]);

  // In the environment, since other users can read a command line.
  const settings = Object.entries({
    'http.extraHeader': `Authorization: ${authorization}`,
    'http.followRedirects': 'false',
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': '120',
  });
  const online = git.with({
    ...variablesNamed([...PROXIES, ...CERTIFICATES]),
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_TERMINAL_PROMPT: '0',
  });
  const talk = (command: string[], ...refs: string[]) =>
    online
      .text([...command, url, ...refs], { cancelSignal: AbortSignal.any([signal, AbortSignal.timeout(TRANSFER_MS)]) })
      .catch((error) => {
        const message = `git ${command[0]} failed for ${url}: ${tail(complaint(error), 1000)}`;
        if (!DECLINED.test(message)) throw new Error(message);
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
