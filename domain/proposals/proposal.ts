import { z } from 'zod';

export const ProposalType = z.enum(['supersession', 'documentation', 'reconciliation', 'fact-reconciliation']);
export type ProposalType = z.infer<typeof ProposalType>;

const text = (most: number) => z.string().trim().min(1).max(most);

export const Citation = z.object({
  /** A file of the scanned commit, or where the snapshot is stored. */
  path: z.string().max(4096),
  line: z.int(),
  /** Text on that line. */
  quote: z.string().max(10_000),
  /** The host, if the line is in a snapshot of one. */
  snapshot: z.string().max(300).optional(),
});
export type Citation = z.infer<typeof Citation>;

const Wording = z.object({
  /** What it is about: a record, a service, a host, a fact. */
  subject: text(300),
  /** What is wrong, in one line. */
  title: text(500),
  /** What a person should do about it. */
  task: text(2000),
});

/** Something that a detector, a model or another tool noticed. Nothing in it is believed yet. */
export const Finding = Wording.extend({
  type: ProposalType,
  importance: z.number().min(0).max(100).default(50),
  /** For a contradiction: the doubtful statement first, then what speaks against it. */
  citations: z.array(Citation).max(100).default([]),
  /** Findings that name the same cause become one proposal, in the cause's words. */
  cause: Wording.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Proposal = Wording.extend({
  /** The same in every scan of a project, for as long as the type and the subject, or the cause, stay. */
  id: z.string(),
  type: ProposalType,
  importance: z.number(),
  /** Changes with the quoted text, and not with its line number or the commit. */
  fingerprint: z.string(),
  /** Verified, with secrets masked. */
  citations: z.array(Citation),
  /** The titles of the findings whose citations are shown. */
  details: z.array(z.string()),
  /** How many findings it stands for; in a large group, more than are shown. */
  findings: z.int(),
  /** Who noticed: a detector's name, `host:NAME`, `analyst` or `handed-in`. */
  sources: z.array(z.string()),
  /** The subjects of its findings, unless they are very many. */
  subjects: z.array(z.string()).optional(),
  /** A contradiction that one line's correction settles. */
  isOneLine: z.boolean().optional(),
});
export type Proposal = z.infer<typeof Proposal>;

/** The scan's part of a run record. */
export const ScanResult = z.object({
  /** What the citations were verified against. */
  commit: z.string(),
  proposals: z.array(Proposal),
  /** Findings that lacked a verified citation, or one side of a contradiction. */
  blocked: z.int(),
  overLimit: z.int(),
  /** Proposals left out because they already wait, or were decided, on the same evidence. */
  leftOut: z.int(),
  /** The id of all that could be proposed now, those over the limit or left out too. */
  current: z.array(z.string()),
  /** The sources that were asked, and answered. */
  sources: z.array(z.string()),
  unreadable: z.array(z.object({ path: z.string(), reason: z.string() })),
  /** Ways of declaring or documenting services that the repository uses, and that no reader understands. */
  skipped: z.array(z.object({ kind: z.string(), files: z.int(), example: z.string() })).optional(),
  /** Findings on subjects that a person has muted. */
  muted: z.int().optional(),
  read: z.object({
    documents: z.int(),
    records: z.int(),
    services: z.int(),
    hosts: z.int(),
    /** The services, by how they are declared. */
    formats: z.record(z.string(), z.int()).optional(),
  }),
});
export type ScanResult = z.infer<typeof ScanResult>;

/** How many proposals a person is shown in full. */
export const DAILY_PROPOSALS = 5;

/** What a mute of this proposal covers. */
export const subjectsOf = ({ subject, subjects }: Pick<Proposal, 'subject' | 'subjects'>) => subjects ?? [subject];

/** A scan that has nothing to propose is clean only if it understood all that it saw. */
export function outcomeOf({ proposals, unreadable, skipped = [] }: ScanResult) {
  if (proposals.length > 0) return 'proposed';
  return unreadable.length + skipped.length > 0 ? 'incomplete' : 'clean';
}

/** Where a citation points, for a reader who may not have pawl's store. */
export const placeOf = ({ path, line, snapshot }: Citation) =>
  snapshot === undefined ? `${path}:${line}` : `snapshot of ${snapshot}, line ${line}`;

/** Whether an earlier proposal's cause is gone. A scan that did not ask its source, or could not read its files, cannot tell. */
export const isGone = (proposal: Proposal, scan: ScanResult) =>
  !scan.current.includes(proposal.id) &&
  proposal.sources.every((source) => scan.sources.includes(source)) &&
  !scan.unreadable.some(({ path }) => proposal.citations.some((citation) => citation.path === path));
