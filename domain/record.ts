import { z } from 'zod';
import { Approval } from './approval.ts';
import { Stop } from './budget.ts';
import { Candidate } from './candidate.ts';
import { RunEvent } from './events.ts';
import { FORMAT_VERSION } from './formats.ts';
import { Baseline, Total } from './measurement/results.ts';
import { Review } from './quorum/rule.ts';
import { Reason } from './reasons.ts';
import { Spend } from './usage.ts';

/** Enough of a run for a list. */
export const RunStatus = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  id: z.string(),
  workflowId: z.string(),
  /** The type of its workflow. */
  workflow: z.string(),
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
  /** Why it failed; or, while its outcome is still `running`, why it is held. */
  failure: Reason.optional(),
});
export type RunStatus = z.infer<typeof RunStatus>;

/** What a run found. Each workflow adds fields of its own, and its part of the report parses them. */
export const Findings = z.looseObject({
  baseline: Baseline.optional(),
  total: Total.optional(),
  stop: Stop.optional(),
  review: Review.optional(),
  reviewedCommit: z.string().optional(),
  /** The store key of the change that was reviewed. */
  reviewedPatch: z.string().optional(),
  /** The id under which the correction of a contradiction waits. */
  correction: z.string().nullish(),
  /** Where the best commit is in pawl's mirror. */
  bestRef: z.object({ mirror: z.string(), ref: z.string() }).optional(),
});
export type Findings = z.infer<typeof Findings>;

/** `report.json` */
export const RunRecord = Findings.extend({
  ...RunStatus.shape,
  candidates: z.array(Candidate),
  events: z.array(RunEvent),
});
export type RunRecord = z.infer<typeof RunRecord>;
