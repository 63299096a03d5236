import { posix } from 'node:path';
import { readBlobs } from '../../platform/git/blobs.ts';
import type { RunCommits } from '../../platform/runs/run.ts';

/** No larger file is parsed, or searched for a quote. It is also the most that is read from git at once. */
const MOST_BYTES = 10_000_000;

interface Entry {
  path: string;
  id: string;
  size: number;
}

/** Runs of entries that are within `MOST_BYTES` together. */
function* batchesOf(entries: Entry[]): Generator<Entry[]> {
  let [from, bytes] = [0, 0];
  for (const [index, { size }] of entries.entries()) {
    bytes += size;
    if (bytes <= MOST_BYTES) continue;
    yield entries.slice(from, index);
    [from, bytes] = [index, size];
  }
  if (from < entries.length) yield entries.slice(from);
}

/** Those of these paths of the project that are files of the commit, and no larger than `mostBytes`, in order. */
export async function* filesAt(
  { mirror, repository }: RunCommits,
  commit: string,
  paths: string[],
  mostBytes = MOST_BYTES,
) {
  // git reads, and answers, one name a line.
  const asked = paths.filter((path) => !/[\0\r\n]/.test(path));
  if (asked.length === 0) return;
  await mirror.ensure(commit);
  const input = asked.map((path) => `${commit}:${posix.join(repository.subdir, path)}\n`).join('');
  const answers = (await mirror.git.text(['cat-file', '--batch-check'], { input })).split('\n');
  const entries = asked.flatMap((path, index) => {
    const [, id, size] = /^(\w+) blob (\d+)$/.exec(answers[index] ?? '') ?? [];
    return id && Number(size) <= mostBytes ? [{ path, id, size: Number(size) }] : [];
  });
  for (const batch of batchesOf(entries)) yield* await readBlobs(mirror.git, batch);
}
