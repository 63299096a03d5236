import { sum } from '../../domain/lists.ts';
import { PawlError } from '../../domain/reasons.ts';
import { readBlobs } from '../../platform/git/blobs.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { attempt, decode, type Files, fileOf, foldersAbove, Unreadable } from './files.ts';

const MOST_FILE_BYTES = 1_000_000;
const MOST_BYTES = 100_000_000;
const MOST_SKIMMED_BYTES = 50_000_000;
const MOST_NAMED = 5;
const SUBMODULE = '160000';
const SYMLINK = '120000';

type Wanted = (path: string) => boolean;

function lacking(root: string, paths: string[]) {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return new PawlError(
    'unsupported-repository',
    `${root} is a partial clone that lacks ${paths.slice(0, MOST_NAMED).join(', ')}${more}, which scan reads. Check that out, or leave it out with scan.ignore.`,
  );
}

/** The project's folder at HEAD, read from git's objects: the work tree and the index are never opened. */
export async function openCommit({ project, root, head }: Repository) {
  const git = gitIn(project);
  const [listing, gaps] = await Promise.all([
    git.fields(['ls-tree', '-r', '-z', head]),
    git.text(['rev-list', '--objects', '--no-walk', '--missing=print', '--quiet', head]),
  ]);
  const absent = new Set(gaps.split('\n').map((line) => line.slice(1)));
  const entries = listing.map((entry) => {
    const tab = entry.indexOf('\t');
    const [mode = '', , id = ''] = entry.slice(0, tab).split(' ');
    return { mode, id, path: entry.slice(tab + 1) };
  });
  const pathsOf = (...modes: string[]) => entries.filter(({ mode }) => modes.includes(mode)).map(({ path }) => path);
  const files: Files = {
    paths: new Set(entries.flatMap(({ path }) => [path, ...foldersAbove(path)])),
    texts: new Map(),
    unreadable: [],
  };

  /** Links are not followed: their targets are read as themselves. */
  async function choose(wanted: Wanted) {
    const chosen = entries.filter(({ mode, path }) => mode.startsWith('100') && !files.texts.has(path) && wanted(path));
    const present = chosen.filter(({ id }) => !absent.has(id));
    const input = present.map(({ id }) => `${id}\n`).join('');
    const answer = input && (await git.text(['cat-file', '--batch-check=%(objectsize)', '--buffer'], { input }));
    const sizes = answer.split('\n');
    const sized = present.map((entry, index) => ({ ...entry, size: Number(sizes[index]) }));
    return {
      missing: chosen.filter(({ id }) => absent.has(id)).map(({ path }) => path),
      sized,
    };
  }

  /** Reads more files into `files`. */
  async function load(wanted: Wanted) {
    const { missing, sized } = await choose(wanted);
    if (missing.length > 0) throw lacking(root, missing);
    const small = sized.filter(({ size }) => size <= MOST_FILE_BYTES);
    if (sum(small.map(({ size }) => size)) > MOST_BYTES) {
      throw new PawlError(
        'unsupported-repository',
        `There is more than ${MOST_BYTES / 1e6} MB of Markdown and YAML. Leave some out with scan.ignore.`,
      );
    }
    for (const { path } of sized.filter(({ size }) => size > MOST_FILE_BYTES))
      files.unreadable.push({ path, reason: `it is larger than ${MOST_FILE_BYTES / 1e6} MB` });
    for (const { path, bytes } of await readBlobs(git, small)) {
      attempt(files, path, () => {
        const text = decode(bytes);
        if (text.startsWith('version https://git-lfs')) throw new Unreadable('it is kept in Git LFS');
        files.texts.set(path, fileOf(path, text));
      });
    }
  }

  /** The text of files that are only searched for names. One that is not at hand has none. */
  async function skim(wanted: Wanted): Promise<Map<string, string | undefined>> {
    const { missing, sized } = await choose(wanted);
    let room = MOST_SKIMMED_BYTES;
    const fitting = sized
      .toSorted((a, b) => a.size - b.size)
      .filter(({ size }) => {
        room -= size;
        return room >= 0;
      });
    return new Map([
      ...[...missing, ...sized.map(({ path }) => path)].map((path) => [path, undefined] as const),
      ...(await readBlobs(git, fitting)).map(
        ({ path, bytes }) => [path, bytes.toString().replace(/[\0\r\ufeff]/g, '')] as const,
      ),
    ]);
  }

  return {
    files,
    load,
    skim,
    filePaths: entries.map(({ path }) => path),
    submodules: pathsOf(SUBMODULE),
    /** What lies below these is not in the commit. */
    opaque: new Set(pathsOf(SUBMODULE, SYMLINK)),
  };
}
