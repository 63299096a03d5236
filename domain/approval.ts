import { z } from 'zod';
import type { Notice } from './events.ts';
import { describeIssues, Name } from './inputs.ts';

export type Action = 'approve' | 'reject';

/** Where a repository is, if not where its run found it. Paths are on the repository's host. */
export const RepoLocation = z.object({
  /** The repository, on the sender's word. */
  repo: Name.startsWith('/').optional(),
  /** Where the sender stands. It counts only if the repository is recognised there. */
  cwd: Name.startsWith('/').optional(),
});
export type RepoLocation = z.infer<typeof RepoLocation>;

export const repoLocationIn = (payload: unknown): RepoLocation => RepoLocation.safeParse(payload).data ?? {};

/** What comes with `approve` or `reject`. All of it is optional, and so is the payload itself. */
export const DecisionInput = z.strictObject({
  apply: z.boolean().optional(),
  /** With the rejection of a proposal: its subjects are not proposed again, whatever the evidence. */
  mute: z.boolean().optional(),
  by: z.string().max(200).optional(),
  reason: z.string().max(2000).optional(),
  /** What the sender looked at: a commit, or the start of its id. The decision counts for nothing else. */
  subject: z.string().min(7).max(200).optional(),
  ...RepoLocation.shape,
});
export type DecisionInput = z.infer<typeof DecisionInput>;

export const Approval = z.object({
  state: z.enum(['waiting', 'approved', 'rejected', 'expired', 'withdrawn']),
  /** The commit, or the fingerprint of a proposal's evidence. */
  subject: z.string(),
  /** One line for the inbox. */
  title: z.string(),
  expiresAt: z.iso.datetime(),
  by: z.string().optional(),
  at: z.iso.datetime().optional(),
  reason: z.string().optional(),
  apply: z.boolean().optional(),
  mute: z.boolean().optional(),
  /** The branch in the user's repository, once it is written. */
  branch: z.string().optional(),
});
export type Approval = z.infer<typeof Approval>;

export type Decided = { accepted: true; approval: Approval } | { accepted: false; why: string };

/** The one rule for signals and updates. It never throws: a decision that does not count is refused with the reason. */
export function decide(approval: Approval | undefined, action: Action, payload: unknown, at: string): Decided {
  const refuse = (why: string): Decided => ({ accepted: false, why });
  const parsed = DecisionInput.safeParse(payload ?? {});
  if (!parsed.success) return refuse(`its input is not valid (${describeIssues(parsed.error)})`);
  if (!approval) return refuse('there is nothing to decide yet');
  if (approval.state !== 'waiting') return refuse(`this is already ${approval.state}`);
  // A workflow that had no worker at its deadline hears of a decision before it hears of the time.
  if (at > approval.expiresAt) return refuse(`the wait ended at ${approval.expiresAt}`);
  const { apply = false, by = 'unknown', reason, subject, mute } = parsed.data;
  if (subject && !approval.subject.startsWith(subject)) return refuse(`it is for ${subject}, not ${approval.subject}`);
  if (action === 'reject' && apply) return refuse('a rejection cannot be applied');
  if (action === 'approve' && mute) return refuse('an approval mutes nothing');
  const state = action === 'approve' ? 'approved' : 'rejected';
  return { accepted: true, approval: { ...approval, state, by, at, reason, apply, ...(mute && { mute }) } };
}

/** Whether a decision asks for just what was decided. */
export function repeats(decided: Approval, action: Action, payload: unknown): boolean {
  const again = decide({ ...decided, state: 'waiting' }, action, payload, decided.at ?? '');
  return again.accepted && again.approval.state === decided.state && again.approval.apply === decided.apply;
}

/** The event of an approval or a rejection. */
export const describeDecision = ({ state, by, reason, mute }: Approval): Notice => ({
  code: state === 'approved' ? 'approved' : 'rejected',
  message: `By ${by}${mute ? ', and muted' : ''}${reason ? `: ${reason}` : '.'}`,
});
