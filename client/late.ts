// Decisions on a run whose gate cannot take them. They need only the store.
import { join } from 'node:path';
import { machineLockDir } from '../config/home.ts';
import {
  type Action,
  type Approval,
  type Decided,
  type DecisionInput,
  describeDecision,
  repoLocationIn,
} from '../domain/approval.ts';
import { decideLate, undecidedWork } from '../domain/claims.ts';
import type { Notice } from '../domain/events.ts';
import { type RunRecord, RunStatus } from '../domain/record.ts';
import { endedEarly } from '../domain/status.ts';
import { lock } from '../platform/locks.ts';
import { noteAside, requireRecord } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import { amendRecord } from '../records/amend.ts';
import { LOST } from './terminated.ts';

const now = () => new Date().toISOString();

/** No workflow puts two decisions in order here. */
const takeTurn = () => lock(join(machineLockDir(), 'late-decisions'), 'exclusive');

function putOnRecord(store: Store, record: RunRecord, approval: Approval, notices: Notice[]) {
  const status = RunStatus.parse(record);
  const ending = status.phase === 'finished' ? {} : endedEarly(status);
  const bestCommit = status.approval ? status.bestCommit : approval.subject;
  return amendRecord(store, { ...status, ...ending, bestCommit, approval }, notices);
}

/** Records a decision on a run that has no open workflow. The branch is for the workflow `apply` to write. */
export async function recordLate(store: Store, action: Action, id: string, input: DecisionInput): Promise<Decided> {
  using _turn = await takeTurn();
  const record = await requireRecord(store, id);
  if (input.apply && action === 'approve' && record.approval?.state === 'approved')
    return { accepted: true, approval: record.approval };
  const decided = decideLate(record, action, input, now());
  if (!decided.accepted) return decided;
  const approval = { ...decided.approval, apply: false };
  const lost: Notice[] = record.phase === 'finished' ? [] : [{ code: 'fallback', message: LOST }];
  await putOnRecord(store, record, approval, [...lost, describeDecision(approval)]);
  return { accepted: true, approval };
}

/**
 * Writes a run's branch while Temporal is out of order, for the reason `why`. Undefined if the run has no commit to
 * give. A record that has not ended is left to its workflow, which may come back.
 */
export async function applyWithoutTemporal(
  { home, store }: { home: string; store: Store },
  id: string,
  input: DecisionInput,
  why: string,
): Promise<Decided | undefined> {
  using _turn = await takeTurn();
  const record = await requireRecord(store, id);
  const earlier = record.approval?.state === 'approved' ? record.approval : undefined;
  if (record.workflow === 'proposal' || !(earlier || undecidedWork(record))) return undefined;
  const open = earlier ? { ...record, approval: { ...earlier, state: 'waiting' as const } } : record;
  const decided = decideLate(open, 'approve', input, now());
  if (!decided.accepted) return decided;

  const { createBranch } = await import('../platform/git/branches.ts');
  const branch = await createBranch(home, store, {
    run: id,
    commit: decided.approval.subject,
    ...repoLocationIn(input),
  });
  const approval = { ...(earlier ?? decided.approval), apply: true, branch };
  const message = `The branch ${branch} is written from the store, for ${input.by}, without Temporal. ${why}`;
  if (record.phase === 'finished') {
    const notices: Notice[] = [...(earlier ? [] : [describeDecision(approval)]), { code: 'fallback', message }];
    await putOnRecord(store, record, approval, notices);
  } else {
    const next = `The run stays open until \`pawl approve ${id} --apply\` reaches Temporal.`;
    await noteAside(store, id, 'without-temporal', { code: 'fallback', message: `${message}\n${next}` });
  }
  return { accepted: true, approval };
}
