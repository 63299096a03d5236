import { distinct, sum } from '../domain/lists.ts';
import { type Citation, type Finding, type Proposal, placeOf, type ScanResult } from '../domain/proposals/proposal.ts';
import { maskSecrets } from '../domain/secrets.ts';
import { type Decided, type Earlier, keyOf } from './earlier.ts';
import {
  byImportance,
  evidenceOf,
  groupByCause,
  idOf,
  merge,
  type Naming,
  oneLine,
  quotesOf,
  type SourcedFinding,
} from './merge.ts';

const MOST_PROPOSALS = 25;
const LONGEST_QUOTE = 300;
/** More proposals of one batch than this become one. */
const MOST_APART = 5;

export interface Evidence extends Naming {
  /** The line that a citation points to, if there is one. */
  lineAt(citation: Citation): string | undefined;
}

interface Grouped {
  group: SourcedFinding[];
  proposal: Proposal;
}

export interface Proposed extends Pick<ScanResult, 'proposals' | 'overLimit' | 'leftOut' | 'current' | 'muted'> {
  blocked: { finding: SourcedFinding; why: string }[];
}

/** The rule from findings to proposals. The order in which findings come does not matter. */
export function propose(findings: SourcedFinding[], evidence: Evidence, earlier: Earlier = {}): Proposed {
  const blocked: Proposed['blocked'] = [];
  const cited: SourcedFinding[] = [];
  for (const finding of findings) {
    const why = flawIn(finding, evidence);
    if (why) blocked.push({ finding, why });
    else cited.push(masked(finding, evidence));
  }
  // One line may be read in several ways, and is still one finding.
  const sorted = distinct(cited, JSON.stringify).sort(byImportance);
  const mutes = new Set(earlier.muted?.map(({ type, subject }) => keyOf(type, subject)));
  const isHeard = (finding: SourcedFinding) =>
    ![finding, finding.cause, finding.batch].some((each) => each && mutes.has(keyOf(finding.type, each.subject)));
  const heard = sorted.filter(isHeard);

  const groups = [...groupByCause(heard)].map(([key, group]) => ({ group, proposal: merge(key, group, evidence) }));
  const decided = new Map(earlier.decided?.map((each) => [each.id, each]));
  // A contradiction gets another id when it is mended in all files but one, and is no news for that.
  const contradictions = (earlier.decided ?? []).filter(({ type }) => type === 'fact-reconciliation').map(evidenceIn);
  const isKnown = ({ group, proposal }: Grouped) =>
    proposal.type === 'fact-reconciliation' &&
    contradictions.some((seen) => quotesOf(group).every((quote) => seen.has(quote)));
  const undecided = groups.filter((each) => !isSettled(each, decided.get(each.proposal.id)) && !isKnown(each));
  const batches = Map.groupBy(
    undecided,
    ({ group: [first] }) => first?.batch && keyOf(first.type, first.batch.subject),
  );
  const offers = [...batches].map(([key, members]) =>
    key ? batched(key, members, evidence, earlier) : { open: members.map(({ proposal }) => proposal), leftOut: 0 },
  );
  const open = offers.flatMap((offer) => offer.open).sort(byImportance);

  const current = [
    ...[...groups.map(({ proposal }) => proposal), ...unfinished(earlier.approved ?? [], sorted)].map(({ id }) => id),
    ...distinct(heard.flatMap(({ type, batch }) => (batch ? keyOf(type, batch.subject) : []))).map((key) =>
      idOf(key, evidence),
    ),
  ];
  return {
    proposals: open.slice(0, MOST_PROPOSALS),
    overLimit: Math.max(0, open.length - MOST_PROPOSALS),
    leftOut: groups.length - undecided.length + sum(offers.map(({ leftOut }) => leftOut)),
    muted: sorted.length - heard.length,
    current: distinct(current).sort(),
    blocked,
  };
}

/** A task is not done while any of its findings is left, under whatever id. */
function unfinished(approved: Proposal[], findings: Finding[]): Proposal[] {
  const subjects = new Set(findings.map(({ type, subject }) => keyOf(type, subject)));
  const doubted = new Set(
    findings.flatMap(({ type, citations: [first] }) => (first ? keyOf(type, evidenceOf(first)) : [])),
  );
  return approved.filter(
    (task) =>
      task.subjects?.some((subject) => subjects.has(keyOf(task.type, subject))) ??
      task.citations.some((citation) => doubted.has(keyOf(task.type, evidenceOf(citation)))),
  );
}

const evidenceIn = ({ citations }: Decided) => new Set(citations?.map(evidenceOf));

/** A decision holds until there is new evidence. That a part of it is mended is none. */
function isSettled({ group, proposal }: Grouped, decided: Decided | undefined): boolean {
  if (!decided) return false;
  const seen = evidenceIn(decided);
  const wasSeen = (citation: Citation) => seen.has(evidenceOf(citation));
  return (
    decided.fingerprint === proposal.fingerprint ||
    group.every(({ citations, formerly }) => citations.every(wasSeen) || formerly?.some(wasSeen))
  );
}

/** Many small tasks of one kind are one chore. Once it has been asked as one, it stays one. */
function batched(key: string, members: Grouped[], evidence: Evidence, { decided = [], undecided = [] }: Earlier) {
  const group = members.flatMap((member) => member.group).map((finding) => ({ ...finding, cause: finding.batch }));
  // A longer list of chores is no more urgent.
  const proposal = { ...merge(key, group, evidence), importance: group[0]?.importance ?? 0 };
  const decision = decided.find(({ id }) => id === proposal.id);
  const covered = new Set(decision?.subjects);
  const fresh = members.filter((member) => member.group.some(({ subject }) => !covered.has(subject)));
  if (fresh.length === 0 || isSettled({ group, proposal }, decision)) return { open: [], leftOut: 1 };
  if (fresh.length > MOST_APART || undecided.includes(proposal.id)) return { open: [proposal], leftOut: 0 };
  return { open: fresh.map((member) => member.proposal), leftOut: Number(fresh.length < members.length) };
}

function flawIn({ type, citations }: Finding, { lineAt }: Evidence): string | undefined {
  if (citations.length === 0) return 'it cites nothing';
  const wrong = citations.find((each) => !each.quote.trim() || !lineAt(each)?.includes(each.quote.trim()));
  if (wrong) return `its quote is not at ${placeOf(wrong)}`;
  const oneSided = type === 'fact-reconciliation' && new Set(citations.map(placeOf)).size < 2;
  return oneSided ? 'it cites only one side of a contradiction' : undefined;
}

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
