import { sum } from '../../domain/lists.ts';
import { PawlError } from '../../domain/reasons.ts';
import { readBlobs } from '../../platform/git/blobs.ts';
import { complaint, missingObjects } from '../../platform/git/failures.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { History } from '../detector.ts';
import { attempt, decode, type Files, fileOf, foldersAbove, Unreadable } from './files.ts';

const MOST_FILE_BYTES = 1_000_000;
const MOST_BYTES = 100_000_000;
const MOST_COMMITS = 10_000;
const SUBMODULE = '160000';

/** The project's folder at HEAD, read from git's objects: the work tree and the index are never opened. */
export async function openCommit(repository: Repository) {
  const git = gitIn(repository.project);
  const entries = (await git.fields(['ls-tree', '-r', '-l', '-z', repository.head])).map((entry) => {
    const tab = entry.indexOf('\t');
    const [mode = '', , id = '', size] = entry.slice(0, tab).split(/ +/);
    return { mode, id, size: Number(size), path: entry.slice(tab + 1) };
  });
  // Newer gits print BAD for the size of a file that a partial clone lacks.
  if (entries.some(({ mode, size }) => mode !== SUBMODULE && Number.isNaN(size))) throw missingObjects(repository.root);
  const files: Files = {
    paths: new Set(entries.flatMap(({ path }) => [path, ...foldersAbove(path)])),
    texts: new Map(),
    unreadable: [],
  };

  /** Reads more files into `files`, all with one process. Links are not followed: their targets are read as themselves. */
  async function load(wanted: (path: string) => boolean) {
    const chosen = entries.filter(({ mode, path }) => mode.startsWith('100') && wanted(path) && !files.texts.has(path));
    const small = chosen.filter(({ path, size }) => {
      if (size > MOST_FILE_BYTES)
        files.unreadable.push({ path, reason: `it is larger than ${MOST_FILE_BYTES / 1e6} MB` });
      return size <= MOST_FILE_BYTES;
    });
    if (sum(small.map(({ size }) => size)) > MOST_BYTES) {
      throw new PawlError(
        'unsupported-repository',
        `There is more than ${MOST_BYTES / 1e6} MB of Markdown and YAML. Leave some out with scan.ignore.`,
      );
    }
    for (const { path, bytes } of await readBlobs(git, small)) {
      attempt(files, path, () => {
        const text = decode(bytes);
        if (text.startsWith('version https://git-lfs')) throw new Unreadable('it is kept in Git LFS');
        files.texts.set(path, fileOf(path, text));
      });
    }
  }

  const log = (options: string[], path: string) =>
    git.text(['log', '--relative', ...options, repository.head, '--', path]).catch((error) => {
      throw complaint(error).includes('unable to read tree') ? missingObjects(repository.root) : error;
    });
  const history: History = {
    lastChanged: async (path) => Number(await log(['-1', '--format=%ct'], `:(literal)${path}`)) * 1000 || undefined,
    deletedComposeFiles: async () =>
      (
        await log([`-${MOST_COMMITS}`, '--format=', '--name-only', '--no-renames', '--diff-filter=D'], '*compose.y*ml')
      ).split('\n'),
  };

  return { files, load, history, submodules: entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path) };
}
