import type { Git } from './git.ts';

/** Reads files whose ids and sizes are known, all with one process. */
export async function readBlobs<Entry extends { id: string; size: number }>(git: Git, entries: Entry[]) {
  if (entries.length === 0) return [];
  // With an empty format, each file stands between two line ends.
  const output = await git.bytes(['cat-file', '--batch=', '--buffer'], {
    input: entries.map(({ id }) => `${id}\n`).join(''),
  });
  let end = -1;
  return entries.map((entry) => {
    const start = end + 2;
    end = start + entry.size;
    return { ...entry, bytes: output.subarray(start, end) };
  });
}
