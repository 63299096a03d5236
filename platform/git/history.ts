// Builds ask git for a version, a count of commits or a file's last change. So a checkout gets the commits, tags and
// trees of the user's history, but none of its files: an agent must not find a secret that was deleted long ago.

import { createHash } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { firstLine } from '../../domain/text.ts';
import { removeTree } from '../files.ts';
import type { RunCommits, RunFiles } from '../runs/run.ts';
import type { Store } from '../store/store.ts';
import { complaint } from './failures.ts';
import { copyObjects, gitIn } from './git.ts';
import { type History, readGitFile } from './view.ts';

/** Packing more would hold up the start of each run for minutes. */
const MOST_COMMITS = 100_000;
const PARTS = ['.pack', '.idx'];

const partKey = (run: string, ending: string) => `runs/${run}/git/history${ending}`;

type Shared = { status: 'shared'; history: History } | { status: 'left-out'; why: string };

async function packHistory({ id, repository: { root, head }, mirror, store }: RunFiles & RunCommits): Promise<Shared> {
  const git = gitIn(root);
  const commits = await git.text(['rev-list', '--count', `--max-count=${MOST_COMMITS + 1}`, head, '--tags']);
  if (Number(commits) > MOST_COMMITS) return { status: 'left-out', why: `it has more than ${MOST_COMMITS} commits` };
  const tags = (await git.bytes(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags'])).toString();
  const shallow = await readGitFile(root, 'shallow');

  await using objects = mirror.scratchFile();
  const packs = join(objects.path, 'pack');
  await mkdir(packs, { recursive: true });
  const target = mirror.git.with({ GIT_OBJECT_DIRECTORY: objects.path });
  await copyObjects(git, target, [head, ...(tags.match(/^\w+/gm) ?? [])], ['--filter=blob:none', '--window=0']);
  for (const name of await readdir(packs))
    if (PARTS.includes(extname(name))) await store.put(partKey(id, extname(name)), { file: join(packs, name) });
  const digest = createHash('sha256').update([head, tags, shallow].join()).digest('hex');
  return { status: 'shared', history: { id: digest, tags, shallow } };
}

/** Puts the history into the store. A run can do without one that git cannot read, as in a clone without trees. */
export const shareHistory = (run: RunFiles & RunCommits): Promise<Shared> =>
  packHistory(run).catch((error) => {
    const isPartial = error instanceof PawlError && error.code === 'unsupported-repository';
    return { status: 'left-out', why: isPartial ? 'the clone lacks a part of it' : firstLine(complaint(error)) };
  });

/** Makes `dir` a folder of git objects that holds a run's history. */
export async function fetchHistory(store: Store, run: string, dir: string) {
  await removeTree(dir);
  await mkdir(join(dir, 'pack'), { recursive: true });
  for (const ending of PARTS) {
    const part = await store.open(partKey(run, ending));
    if (!part) throw new PawlError('internal', `The store has no ${partKey(run, ending)}.`);
    await writeFile(join(dir, 'pack', `pack-history${ending}`), part);
  }
}
