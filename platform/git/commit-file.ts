import { PawlError } from '../../domain/reasons.ts';
import type { Git } from './git.ts';

/** Names in a tree are bytes. As Latin-1, those that are not UTF-8 survive too. */
const RAW = 'latin1';

async function treeWith(
  git: Git,
  tree: string | undefined,
  [name = '', ...below]: string[],
  blob: string,
): Promise<string> {
  const listing = tree ? await git.bytes(['ls-tree', '--full-tree', '-z', tree]) : Buffer.alloc(0);
  const entries = listing.toString(RAW).split('\0').slice(0, -1);
  const ending = `\t${Buffer.from(name).toString(RAW)}`;
  const old = entries.find((entry) => entry.slice(entry.indexOf('\t')) === ending);
  const kind = below.length > 0 ? '040000 tree' : '100644 blob';
  if (old && !old.startsWith(kind))
    throw new PawlError('refused', `${name} is in the way: it is not a plain ${below.length > 0 ? 'folder' : 'file'}.`);
  const id = below.length > 0 ? await treeWith(git, old?.split(/[ \t]/)[2], below, blob) : blob;
  const input = [...entries.filter((entry) => entry !== old), `${kind} ${id}${ending}`, ''].join('\0');
  return git.text(['mktree', '-z', '--missing'], { input: Buffer.from(input, RAW) });
}

/** A commit on `parent` that writes one file. It needs no index or work tree, and moves no ref. */
export async function commitFile(
  git: Git,
  { parent, path, content, message }: { parent: string; path: string; content: string | Buffer; message: string },
): Promise<string> {
  const blob = await git.text(['hash-object', '-w', '--stdin'], { input: content });
  const tree = await treeWith(git, parent, path.split('/'), blob);
  return git.text(['commit-tree', tree, '-p', parent], { input: `${message}\n` });
}
