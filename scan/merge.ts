import { distinct } from '../domain/lists.ts';
import { type Citation, type Finding, type Proposal, placeOf } from '../domain/proposals/proposal.ts';
import { maskSecrets } from '../domain/secrets.ts';
import type { Detected } from './detector.ts';
import { keyOf } from './earlier.ts';

/** These keep a proposal readable, and 25 of them far below Temporal's limit on a payload. */
const MOST_CITATIONS = 60;
const MOST_SUBJECT_TEXT = 12_000;

export type SourcedFinding = Detected & { source: string };

export interface Naming {
  /** What was scanned. An id names a workflow, so no two projects may share one. */
  project: string;
  /** A hash, in hex. */
  digest(text: string): string;
}

export const oneLine = (text: string) => maskSecrets(text).replace(/[\s\p{Cc}]+/gu, ' ');

export const idOf = (key: string, { project, digest }: Naming) => `p-${digest(`${project}\n${key}`).slice(0, 10)}`;

/** A quote as evidence: its line number is no part of it. */
export const evidenceOf = ({ snapshot, path, quote }: Citation) => `${snapshot ?? path} ${oneLine(quote)}`;

export const quotesOf = (group: Finding[]) => distinct(group.flatMap(({ citations }) => citations.map(evidenceOf)));

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

export const byImportance = (a: Finding, b: Finding) =>
  b.importance - a.importance ||
  compare(a.subject, b.subject) ||
  compare(a.type, b.type) ||
  compare(a.title, b.title) ||
  compare(JSON.stringify(a), JSON.stringify(b));

/** Gives each subject one home: itself if it is a cause, else the cause of its most important finding that has one. */
export function groupByCause(sorted: SourcedFinding[]) {
  const homes = new Map<string, string>();
  const caused = sorted.flatMap(({ type, subject, cause }) =>
    cause ? [[keyOf(type, subject), keyOf(type, cause.subject)] as const] : [],
  );
  for (const [subject, cause] of caused.toReversed()) homes.set(subject, cause);
  for (const [, cause] of caused) homes.set(cause, cause);
  return Map.groupBy(sorted, ({ type, subject }) => homes.get(keyOf(type, subject)) ?? keyOf(type, subject));
}

/** One proposal for the findings of one cause. */
export function merge(key: string, group: SourcedFinding[], naming: Naming): Proposal {
  const [first] = group as [SourcedFinding];
  const subjects = distinct(
    group.map(({ subject }) => subject),
    (each) => each.toLowerCase(),
  );
  const cause = group.find(({ type, cause }) => cause && keyOf(type, cause.subject) === key)?.cause;
  const { subject, title, task } = (subjects.length > 1 && cause) || first;
  // Whole findings are shown, so that no contradiction loses a side.
  let room = MOST_CITATIONS;
  const shown = group.filter((finding) => {
    room -= finding.citations.length;
    return room >= 0 || finding === first;
  });
  const doubted = new Set(group.flatMap(({ citations }) => citations.slice(0, 1).map(placeOf)));
  return {
    id: idOf(key, naming),
    type: first.type,
    subject,
    title,
    task,
    // Each doubling of what one task mends counts for a little.
    importance: Math.min(100, Math.round(first.importance + 3 * Math.log2(subjects.length))),
    fingerprint: naming.digest(quotesOf(group).sort().join('\n')).slice(0, 16),
    citations: distinct(
      shown.flatMap(({ citations }) => citations),
      placeOf,
    ),
    details: distinct(shown.map(({ title }) => title)),
    findings: group.length,
    sources: distinct(group.map(({ source }) => source)).sort(),
    ...(subjects.join().length <= MOST_SUBJECT_TEXT && { subjects }),
    ...(first.type === 'fact-reconciliation' && doubted.size === 1 && { isOneLine: true }),
  };
}
