import { z } from 'zod';
import type { Approval } from '../approval.ts';
import { Proposal } from './proposal.ts';

/** A proposal as it is put before a person: the input of its workflow, and its part of the record. */
export const Queued = z.object({
  proposal: Proposal,
  /** The run that found this evidence. */
  scan: z.string(),
  /** How often this id has waited, from 1. It waits again when its evidence changes, or its cause comes back. */
  round: z.int().positive(),
  /** For a correction: the proposal that reported the contradiction. */
  corrects: z.string().optional(),
  /** For a task that was never done: when it was approved. */
  undoneSince: z.string().optional(),
  /** The round whose decision a person has taken back. */
  undoes: z.object({ round: z.int(), hasTask: z.boolean() }).optional(),
});
export type Queued = z.infer<typeof Queued>;

/** The signal by which a scan ends a proposal's wait. Its payload is the reason. */
export const WITHDRAW = 'withdraw';

/** Names one round's branch and file, so that a later round overwrites neither. */
export const nameOf = ({ proposal, round }: Queued) => (round === 1 ? proposal.id : `${proposal.id}-${round}`);

/** Whether a person has answered. What expired or was withdrawn may be asked again. */
export const isDecided = (approval?: Approval) => approval?.state === 'approved' || approval?.state === 'rejected';

const REMIND_AFTER_MS = 30 * 86_400_000;

/** Whether an approval is so old that its task, if the cause is still there, is put before a person again. */
export const isOverdue = (approval: Approval | undefined, now: number, remindAfter = REMIND_AFTER_MS) =>
  approval?.state === 'approved' && Date.parse(approval.at ?? '') + remindAfter < now;

/** Approving a contradiction agrees that there is one. Unless one line settles it, what to do is a second question. */
export const needsCorrection = ({ proposal, corrects }: Queued) =>
  proposal.type === 'fact-reconciliation' && !proposal.isOneLine && !corrects;

export const correctionId = (id: string) => `${id}-fix`;

export const correctionOf = (proposal: Proposal): Proposal => ({
  ...proposal,
  id: correctionId(proposal.id),
  title: `Correct: ${proposal.title}`.slice(0, 500).toWellFormed(),
});

const TASKS = {
  supersession: 'Drafting',
  documentation: 'Docs',
  reconciliation: 'Placement',
  'fact-reconciliation': 'Correction',
} as const;

/** What kind of work an approved proposal asks for. */
export const kindOfTask = (queued: Queued) => (needsCorrection(queued) ? 'Contradiction' : TASKS[queued.proposal.type]);
