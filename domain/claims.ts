// A result outlives its workflow. This is the rule for a decision that no gate is left to take.
import { type Action, type Approval, type Decided, type DecisionInput, decide } from './approval.ts';
import type { RunRecord } from './record.ts';
import { count } from './text.ts';

const UNFINISHED: RunRecord['outcome'][] = ['running', 'cancelled', 'failed'];

/** The newest kept commit. A run can stop between a verdict and the move of `bestCommit`. */
function lastKept({ bestCommit, startCommit, candidates }: RunRecord): string | undefined {
  const kept = candidates.flatMap(({ verdict, change }) => (verdict === 'kept' && change ? change : []));
  const next = new Map(kept.map(({ base, commit }) => [base, commit]));
  let tip = bestCommit ?? startCommit ?? '';
  for (const _ of kept) tip = next.get(tip) ?? tip;
  return tip && tip !== startCommit ? tip : undefined;
}

/** What a run has made that nobody has decided on, whether or not it still waits. */
export function undecidedWork(record: RunRecord): Pick<Approval, 'subject' | 'title' | 'expiresAt'> | undefined {
  const { approval, workflow, outcome, counts, updatedAt } = record;
  if (approval) {
    const { state, subject, title, expiresAt } = approval;
    // A proposal that no longer waits may be out of date. If it is not, the next scan asks again.
    const hasLapsed = (state === 'expired' || state === 'withdrawn') && workflow !== 'proposal';
    return state === 'waiting' || hasLapsed ? { subject, title, expiresAt } : undefined;
  }
  const subject = UNFINISHED.includes(outcome) && lastKept(record);
  if (!subject) return undefined;
  return { subject, title: `${count(counts.kept, 'change')}: the total gain is not confirmed`, expiresAt: updatedAt };
}

/** The gate's rule, without its deadline. */
export function decideLate(record: RunRecord, action: Action, input: DecisionInput, at: string): Decided {
  const work = undecidedWork(record);
  const offer = work ? ({ ...work, state: 'waiting' } as const) : record.approval;
  const decided = decide(offer, action, input, offer?.expiresAt ?? at);
  return decided.accepted ? { accepted: true, approval: { ...decided.approval, at } } : decided;
}
