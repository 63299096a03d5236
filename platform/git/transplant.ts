import { shortCommit } from '../../domain/text.ts';
import { copyObjects, type Git } from './git.ts';

/** A commit is bytes. As Latin-1, a message in any encoding survives. */
const RAW = 'latin1';

interface Transplanted {
  tip: string;
  /** What a person should know if the repository's history has changed. */
  remark?: string;
}

/** Whether a repository has these commits, with their files and all their history. */
const hasWhole = async (git: Git, commits: string[]) =>
  (await git.ask(['rev-list', '--quiet', '--objects', ...commits, '--not', '--all', '--'])) !== undefined;

async function readCommit(git: Git, id: string) {
  const raw = (await git.bytes(['cat-file', 'commit', id])).toString(RAW);
  const [head = '', tree = '', parents = ''] = /^tree (\w+)\n((?:parent \w+\n)*)/.exec(raw) ?? [];
  return { tree, parents: parents.match(/(?<=parent )\w+/g) ?? [], rest: raw.slice(head.length) };
}

function writeCommit(git: Git, { tree, rest }: { tree: string; rest: string }, parents: string[]) {
  const raw = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), rest].join('\n');
  return git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input: Buffer.from(raw, RAW) });
}

/** The oldest commit with just these files, so that a later one of that kind does not change the answer. */
async function commitWith(git: Git, tree: string): Promise<string | undefined> {
  const lines = (await git.text(['log', '--all', '--format=%T %H'])).split('\n');
  return lines.findLast((line) => line.startsWith(tree))?.split(' ')[1];
}

/**
 * Brings a commit, and those between it and `start`, into a repository that may have lost `start`. Each keeps exactly
 * its files, since those were judged; and its id too, unless the history below it is gone. It moves no ref.
 */
export async function transplant(from: Git, to: Git, commit: string, start: string): Promise<Transplanted> {
  const line = (await from.text(['rev-list', '--reverse', commit])).split('\n');
  // A ref that was reviewed is stored by itself, and not on the start.
  const [bottom = commit, ...above] = line.slice(Math.max(0, line.indexOf(start)));
  if (await hasWhole(to, [bottom])) {
    if (above.length > 0) await copyObjects(from, to, [commit, `^${bottom}`]);
    return { tip: commit };
  }

  const first = await readCommit(from, bottom);
  const commits = [];
  for (const id of above) commits.push(await readCommit(from, id));
  await copyObjects(
    from,
    to,
    [first, ...commits].map(({ tree }) => tree),
  );

  async function restoreBottom() {
    const twin = await commitWith(to, first.tree);
    if (twin) return { base: twin, how: `The branch starts on ${shortCommit(twin)}, which has the same files.` };
    if (await hasWhole(to, first.parents))
      return { base: await writeCommit(to, first, first.parents), how: 'The branch brings it back.' };
    const how = 'The branch starts on a copy of its files, with no history: cherry-pick the commits after that one.';
    return { base: await writeCommit(to, first, []), how };
  }
  const { base, how } = await restoreBottom();
  let tip = base;
  for (const each of commits) tip = await writeCommit(to, each, [tip]);
  return { tip, remark: `The repository no longer has ${shortCommit(bottom)}, which the run began on. ${how}` };
}
