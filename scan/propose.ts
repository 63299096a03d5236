import { distinct } from '../domain/lists.ts';
import { type Citation, type Finding, type Proposal, placeOf, type ScanResult } from '../domain/proposals/proposal.ts';
import { maskSecrets } from '../domain/secrets.ts';

const MOST_PROPOSALS = 25;
/** These keep a proposal readable, and 25 of them far below Temporal's limit on a payload. */
const MOST_CITATIONS = 60;
const LONGEST_QUOTE = 300;

export type SourcedFinding = Finding & { source: string };

export interface Evidence {
  /** What was scanned. An id names a workflow, so no two projects may share one. */
  project: string;
  /** The line that a citation points to, if there is one. */
  lineAt(citation: Citation): string | undefined;
  /** A hash, in hex. */
  digest(text: string): string;
}

export interface Proposed extends Pick<ScanResult, 'proposals' | 'overLimit' | 'leftOut' | 'current'> {
  blocked: { finding: SourcedFinding; why: string }[];
}

/** The rule from findings to proposals. The order in which findings come does not matter. */
export function propose(
  findings: SourcedFinding[],
  evidence: Evidence,
  rejected: Pick<Proposal, 'id' | 'fingerprint'>[] = [],
): Proposed {
  const blocked: Proposed['blocked'] = [];
  const cited: SourcedFinding[] = [];
  for (const finding of findings) {
    const why = flawIn(finding, evidence);
    if (why) blocked.push({ finding, why });
    else cited.push(masked(finding, evidence));
  }
  // One line may be read in several ways, and is still one finding.
  const sorted = distinct(cited, JSON.stringify).sort(byImportance);
  const all = [...groupByCause(sorted)].map(([key, group]) => merge(key, group, evidence));
  const refused = new Set(rejected.map(({ id, fingerprint }) => id + fingerprint));
  const open = all.filter(({ id, fingerprint }) => !refused.has(id + fingerprint)).sort(byImportance);
  return {
    proposals: open.slice(0, MOST_PROPOSALS),
    overLimit: Math.max(0, open.length - MOST_PROPOSALS),
    leftOut: all.length - open.length,
    current: all.map(({ id }) => id).sort(),
    blocked,
  };
}

function flawIn({ type, citations }: Finding, { lineAt }: Evidence): string | undefined {
  if (citations.length === 0) return 'it cites nothing';
  const wrong = citations.find((each) => !each.quote.trim() || !lineAt(each)?.includes(each.quote.trim()));
  if (wrong) return `its quote is not at ${placeOf(wrong)}`;
  const oneSided = type === 'fact-reconciliation' && new Set(citations.map(placeOf)).size < 2;
  return oneSided ? 'it cites only one side of a contradiction' : undefined;
}

const oneLine = (text: string) => maskSecrets(text).replace(/[\s\p{Cc}]+/gu, ' ');

const maskedWords = ({ subject, title, task }: NonNullable<Finding['cause']>) => ({
  subject: oneLine(subject),
  title: oneLine(title),
  task: oneLine(task),
});

function masked(finding: SourcedFinding, { lineAt }: Evidence): SourcedFinding {
  const citations = finding.citations.map((citation) => {
    // A secret is known by the words around it, which a short quote may lack: then the masked line stands in.
    const line = maskSecrets(lineAt(citation) ?? '').trim();
    const quote = citation.quote.trim();
    return { ...citation, quote: (line.includes(quote) ? quote : line).slice(0, LONGEST_QUOTE) };
  });
  return { ...finding, ...maskedWords(finding), citations, cause: finding.cause && maskedWords(finding.cause) };
}

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

const byImportance = (a: Finding, b: Finding) =>
  b.importance - a.importance ||
  compare(a.subject, b.subject) ||
  compare(a.type, b.type) ||
  compare(a.title, b.title) ||
  compare(JSON.stringify(a), JSON.stringify(b));

const keyOf = (type: string, subject: string) => `${type} ${subject.toLowerCase()}`;

/** Gives each subject one home: itself if it is a cause, else the cause of its most important finding that has one. */
function groupByCause(sorted: SourcedFinding[]) {
  const homes = new Map<string, string>();
  const caused = sorted.flatMap(({ type, subject, cause }) =>
    cause ? [[keyOf(type, subject), keyOf(type, cause.subject)] as const] : [],
  );
  for (const [subject, cause] of caused.toReversed()) homes.set(subject, cause);
  for (const [, cause] of caused) homes.set(cause, cause);
  return Map.groupBy(sorted, ({ type, subject }) => homes.get(keyOf(type, subject)) ?? keyOf(type, subject));
}

function merge(key: string, group: SourcedFinding[], { project, digest }: Evidence): Proposal {
  const [first] = group as [SourcedFinding];
  const subjects = new Set(group.map(({ subject }) => subject.toLowerCase())).size;
  const cause = group.find(({ type, cause }) => cause && keyOf(type, cause.subject) === key)?.cause;
  const { subject, title, task } = (subjects > 1 && cause) || first;
  // Whole findings are shown, so that no contradiction loses a side.
  let room = MOST_CITATIONS;
  const shown = group.filter((finding) => {
    room -= finding.citations.length;
    return room >= 0 || finding === first;
  });
  const quotes = group.flatMap(({ citations }) =>
    citations.map((each) => `${each.snapshot ?? each.path} ${oneLine(each.quote)}`),
  );
  return {
    id: `p-${digest(`${project}\n${key}`).slice(0, 10)}`,
    type: first.type,
    subject,
    title,
    task,
    // Each doubling of what one task mends counts for a little.
    importance: Math.min(100, Math.round(first.importance + 3 * Math.log2(subjects))),
    fingerprint: digest(distinct(quotes).sort().join('\n')).slice(0, 16),
    citations: distinct(
      shown.flatMap(({ citations }) => citations),
      placeOf,
    ),
    details: distinct(shown.map(({ title }) => title)),
    findings: group.length,
    sources: distinct(group.map(({ source }) => source)).sort(),
  };
}
