import type { Git } from './git.ts';

interface Side {
  /** `000000` where the path is not there. */
  mode: string;
  id: string;
}

export interface PathChange {
  path: string;
  before: Side;
  after: Side;
}

/**
 * The entries of `diff-tree` or `diff-index`. There are no renames among them, so both ends of one are seen. As
 * Latin-1, names that are not UTF-8 survive too.
 */
export async function listChanges(
  git: Git,
  [command = '', ...args]: string[],
  encoding: 'utf8' | 'latin1' = 'utf8',
): Promise<PathChange[]> {
  const output = (await git.bytes([command, '-r', '-z', '--no-renames', ...args])).toString(encoding);
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode = '', mode = '', oldId = '', id = '', path = '']) => ({
      path,
      before: { mode: oldMode, id: oldId },
      after: { mode, id },
    }),
  );
}

export const isPlainFile = ({ mode }: Side) => mode.startsWith('100');

/** Sets these entries in git's index. Their paths are Latin-1. */
export async function setEntries(git: Git, entries: (Side & { path: string })[]) {
  if (entries.length === 0) return;
  const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
  await git.text(['update-index', '-z', '--index-info'], { input: Buffer.from(input, 'latin1') });
}
