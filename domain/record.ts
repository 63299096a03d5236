import { z } from 'zod';
import { Approval } from './approval.ts';
import { Stop } from './budget.ts';
import { Candidate } from './candidate.ts';
import { RunEvent } from './events.ts';
import { FORMAT_VERSION } from './formats.ts';
import { Fusion } from './fusion/result.ts';
import { Baseline, Total } from './measurement/results.ts';
import { ScanResult } from './proposals/proposal.ts';
import { Queued } from './proposals/queued.ts';
import { Review } from './quorum/rule.ts';
import { Reason } from './reasons.ts';
import { Spend } from './usage.ts';

/** Enough of a run for a list. */
export const RunStatus = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  id: z.string(),
  workflowId: z.string(),
  /** The type of its workflow. */
  workflow: z.enum(['baseline', 'experiment', 'evolve', 'escalation', 'fuse', 'review', 'scan', 'proposal', 'publish']),
  repo: z.string(),
  phase: z.enum(['preparing', 'baseline', 'working', 'confirming', 'paused', 'waiting', 'finished']),
  outcome: z.enum([
    'running',
    'measured',
    'improved',
    'unchanged',
    'succeeded',
    'accepted',
    'rejected',
    'escalated',
    'proposed',
    'clean',
    'incomplete',
    'published',
    'failed',
    'cancelled',
  ]),
  startedAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  startCommit: z.string().optional(),
  /** Null while nothing is kept. */
  bestCommit: z.string().nullable(),
  counts: z.object({ kept: z.int(), discarded: z.int(), escalated: z.int(), dropped: z.int() }),
  /** By agent. */
  spend: z.record(z.string(), Spend),
  approval: Approval.optional(),
  /** Of a proposal, from 0 to 100. */
  importance: z.number().optional(),
  /** Why it failed; or, while its outcome is still `running`, why it is held. */
  failure: Reason.optional(),
});
export type RunStatus = z.infer<typeof RunStatus>;

/** What a run that measures adds to its record. Each field appears once the run has come that far. */
const Measured = z.object({
  baseline: Baseline.optional(),
  total: Total.optional(),
  stop: Stop.optional(),
});

const Best = z.object({
  /** Where the best commit is in pawl's mirror. */
  bestRef: z.object({ mirror: z.string(), ref: z.string() }).optional(),
});

const Reviewed = z.object({
  review: Review,
  reviewedCommit: z.string(),
  /** The store key of the change that was reviewed. */
  reviewedPatch: z.string().optional(),
});

const Asked = Queued.omit({ undoes: true }).extend({
  /** The id under which the correction of a contradiction waits. */
  correction: z.string().nullish(),
  undoneSince: z.string().nullish(),
});

const Published = z.object({
  /** The id of what was published. */
  published: z.string(),
  pullRequest: z.object({
    head: z.string(),
    base: z.string(),
    commit: z.string(),
    title: z.string(),
    number: z.int(),
    url: z.string(),
    draft: z.boolean(),
  }),
});

const Common = RunStatus.extend({ candidates: z.array(Candidate), events: z.array(RunEvent) });

const of = <Name extends RunStatus['workflow'], Shape extends z.ZodRawShape>(workflow: Name[], found: Shape) =>
  Common.extend({ workflow: z.literal(workflow), ...found });

/** `report.json` */
export const RunRecord = z.union([
  of(['baseline', 'experiment', 'evolve'], { ...Measured.shape, ...Best.shape }),
  of(['fuse'], { ...Fusion.shape, ...Best.shape }),
  of(['review'], Reviewed.shape),
  of(['scan'], ScanResult.shape),
  of(['proposal'], Asked.shape),
  of(['publish'], Published.shape),
  // An escalation has only its candidate, and the others have found nothing yet.
  of(['escalation', 'fuse', 'review', 'scan', 'proposal', 'publish'], {}),
]);

type AnyKey<Union> = Union extends unknown ? keyof Union : never;
/** Lets any member's field be read on the union, as undefined on the others. */
type Exclusive<Member, Union = Member> = Member extends unknown
  ? Member & { [Key in Exclude<AnyKey<Union>, keyof Member>]?: undefined }
  : never;

export type RunRecord = Exclusive<z.infer<typeof RunRecord>>;

/** Fields that a workflow sets in its record. */
export type Findings = Partial<Omit<RunRecord, keyof z.infer<typeof Common>>>;

export const fusionOf = (record: RunRecord) => (record.task === undefined ? undefined : record);

export const scanOf = (record: RunRecord) => (record.proposals === undefined ? undefined : record);

export function queuedOf(record: RunRecord | undefined): Queued | undefined {
  if (record?.proposal === undefined) return undefined;
  const { proposal, scan, round, corrects, undoneSince } = record;
  return { proposal, scan, round, corrects, undoneSince: undoneSince ?? undefined };
}
