import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { status as grpc } from '@grpc/grpc-js';
import {
  isGrpcServiceError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import { type Action, type Approval, type Decided, DecisionInput } from '../domain/approval.ts';
import { decideLate, undecidedWork } from '../domain/claims.ts';
import { parseInput } from '../domain/inputs.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { readRecord, requireRecord } from '../platform/runs/records.ts';
import { hasOtherWorker } from '../workers/presence.ts';
import type { Connected } from './connected.ts';
import { hasEnded } from './control.ts';
import { recordLate } from './late.ts';
import { isStuck } from './progress.ts';
import { lookUp } from './terminated.ts';

const POLL_MS = 200;

type Sender = Connected & { ensureWorker(): unknown };

interface Decision {
  action: Action;
  id: string;
  input: DecisionInput;
}

const wantsBranch = ({ action, input }: Decision) => action === 'approve' && input.apply === true;

/** The workflow has closed under the call, or is behind with its tasks. Neither is an answer. */
const isWorthRepeating = (error: unknown) =>
  error instanceof WorkflowNotFoundError ||
  error instanceof WorkflowUpdateFailedError ||
  (error instanceof Error && isGrpcServiceError(error.cause) && error.cause.code === grpc.FAILED_PRECONDITION);

const unlessClosed = (call: Promise<unknown>) =>
  call.catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));

async function askGate(sender: Sender, handle: WorkflowHandle, { action, input }: Decision) {
  await sender.ensureWorker();
  const answer = await handle
    .executeUpdate<Decided, [DecisionInput]>(action, { args: [input] })
    .catch((error) => (isWorthRepeating(error) ? undefined : Promise.reject(error)));
  // The decision is carried out and on record by now, however the workflow ends.
  if (answer?.accepted) await handle.result().catch(() => {});
  return answer;
}

/** The branch is written by a workflow, since only a worker is sure to be on the repository's host. */
async function writeBranch(sender: Sender, { workflowId }: RunRecord, input: DecisionInput): Promise<Decided> {
  await sender.ensureWorker();
  return sender.client.workflow
    .execute<(input: DecisionInput) => Promise<Decided>>('apply', {
      workflowId,
      taskQueue: QUEUES.main,
      args: [input],
      workflowIdConflictPolicy: 'USE_EXISTING',
    })
    .catch((error) => {
      if (error instanceof WorkflowFailedError) return { accepted: false, why: (error.cause ?? error).message };
      throw error;
    });
}

/** The answer for a run that has no open workflow. */
async function decideOnRecord(sender: Sender, record: RunRecord | undefined, decision: Decision): Promise<Decided> {
  const { action, id, input } = decision;
  const canBeApplied =
    record && wantsBranch(decision) && (undecidedWork(record) || record.approval?.state === 'approved');
  if (!record || !(canBeApplied || record.approval?.state === 'waiting')) throw await hasEnded(sender.store, id);
  const decided = await recordLate(sender.store, action, id, input);
  return decided.accepted && wantsBranch(decision) ? writeBranch(sender, record, input) : decided;
}

/** What stands between an open workflow and the branch of its work. */
function obstacleOf(
  record: RunRecord,
  execution: WorkflowExecutionDescription,
  input: DecisionInput,
  isDeserted: boolean,
) {
  const now = new Date().toISOString();
  const { outcome, phase, approval } = record;
  if (execution.type === 'apply') return 'closing';
  const hasWork = approval?.state === 'approved' || decideLate(record, 'approve', input, now).accepted;
  if (!hasWork) return 'none';
  if (isStuck(execution)) return 'stuck';
  if (phase === 'finished' || execution.raw.workflowExtendedInfo?.cancelRequested) return 'closing';
  if (approval) return approval.expiresAt < now ? 'closing' : 'none';
  return outcome === 'running' && (phase === 'paused' || isDeserted) ? 'stopped' : 'at work';
}

/** One try. Undefined if the run has yet to get to where it can answer. */
async function attempt(sender: Sender, decision: Decision, isDeserted: boolean): Promise<Decided | undefined> {
  const { id, input } = decision;
  const { handle, execution, isOpen } = await lookUp(sender, id);
  const record = await readRecord(sender.store, id);
  if (!isOpen || !execution) return decideOnRecord(sender, record, decision);
  const look = () => (record && wantsBranch(decision) ? obstacleOf(record, execution, input, isDeserted) : 'none');
  const obstacle = look();

  if (obstacle === 'none' || obstacle === 'at work') {
    const answer = await askGate(sender, handle, decision);
    if (!answer || answer.accepted) return answer;
    if (obstacle === 'at work')
      return { accepted: false, why: `${answer.why}. To take what it has kept so far, first \`pawl pause ${id}\`.` };
    // The wait may have ended since the look.
    return look() === 'closing' ? undefined : answer;
  }
  // Whoever takes the work of a run that has stopped ends that run.
  if (obstacle === 'stopped') await unlessClosed(handle.cancel());
  // Its history does not replay here, or not in time. The store has all that the result needs.
  if (obstacle === 'stuck') await unlessClosed(handle.terminate('Its result was approved.'));
  await sender.ensureWorker();
  return undefined;
}

/** A decision as it is sent: checked, and signed. */
export const signed = ({ by, repo, ...input }: DecisionInput): DecisionInput =>
  parseInput(DecisionInput, { ...input, by: by ?? userInfo().username, repo: repo && resolve(repo) });

export function approvalOf(answer: Decided, { action, id, input }: Decision): Approval {
  if (answer.accepted) return answer.approval;
  const approved = input.apply ? 'applied' : 'approved';
  const done = action === 'reject' ? 'rejected' : approved;
  throw new PawlError('refused', `The run ${id} is not ${done}: ${answer.why}`);
}

/** Resolves once the decision is carried out. That takes a worker, which `ensureWorker` sees to. */
export async function sendDecision(sender: Sender, action: Action, id: string, input: DecisionInput) {
  const decision = { action, id, input: signed(input) };
  if (input.mute && (await requireRecord(sender.store, id)).workflow !== 'proposal')
    throw new PawlError('refused', `${id} is no proposal of a scan, so it cannot be muted.`);
  // Asked first, since a command that starts its own worker would get the run going again.
  const isDeserted = wantsBranch(decision) && !(await hasOtherWorker(sender.client));
  for (; ; await sleep(POLL_MS)) {
    const answer = await attempt(sender, decision, isDeserted);
    if (answer) return approvalOf(answer, decision);
  }
}
