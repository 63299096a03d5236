import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { type Citation, placeOf } from '../domain/proposals/proposal.ts';
import type { RunRecord } from '../domain/record.ts';
import { queuedOf, scanOf } from '../domain/record.ts';
import { maskSecrets } from '../domain/secrets.ts';
import { clip } from '../domain/text.ts';
import { gitIn, gitInBare } from '../platform/git/git.ts';
import { mirrorPlaces } from '../platform/git/mirror.ts';
import { readContext, repositoryKey } from '../platform/runs/context.ts';
import type { Store } from '../platform/store/store.ts';
import type { Passage } from '../report/html/evidence.ts';

const LINES_AROUND = 2;
const LONGEST_LINE = 400;
const MOST_FILES = 8;
const MOST_BYTES = 1_000_000;

function citationsOf(record: RunRecord): Citation[] {
  const proposals = [queuedOf(record)?.proposal ?? [], scanOf(record)?.proposals ?? []];
  return [
    ...proposals.flat().flatMap(({ citations }) => citations.filter(({ snapshot }) => snapshot === undefined)),
    ...(record.review?.ballots.flatMap(({ evidence }) => evidence) ?? []),
  ];
}

/** The lines around what a record cites, at the commit that it cites. Where those cannot be read, the quote stands alone. */
export async function readPassages(home: string, store: Store, record: RunRecord): Promise<Map<string, Passage>> {
  const passages = new Map<string, Passage>();
  const files = [...Map.groupBy(citationsOf(record), ({ path }) => path)].slice(0, MOST_FILES);
  if (files.length === 0) return passages;
  const { root, subdir, head } = (await readContext(store, record.id)).repository;
  const reviewed = record.reviewedCommit;
  // A reviewed patch is a commit only in pawl's mirror, and a scan has no mirror.
  const dir = reviewed ? mirrorPlaces(home, repositoryKey(root)).dir : root;
  if (!existsSync(dir)) return passages;
  const git = reviewed ? gitInBare(dir) : gitIn(dir);
  for (const [path, citations] of files) {
    const blob = `${reviewed ?? head}:${posix.join(subdir, path)}`;
    const text = await git.text(['cat-file', 'blob', blob], { maxBuffer: MOST_BYTES }).catch(() => undefined);
    const all = text?.replace(/^\uFEFF/, '').split('\n') ?? [];
    for (const citation of citations.filter(({ line }) => line <= all.length)) {
      const firstLine = Math.max(1, citation.line - LINES_AROUND);
      const last = citation.line + citation.quote.trim().split('\n').length - 1 + LINES_AROUND;
      const lines = all.slice(firstLine - 1, last).map((line) => maskSecrets(clip(line, LONGEST_LINE)));
      passages.set(placeOf(citation), { firstLine, lines });
    }
  }
  return passages;
}
