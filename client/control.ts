import { randomBytes } from 'node:crypto';
import { userInfo } from 'node:os';
import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { noSuchRun, readStatus } from '../activities/runs/records.ts';
import type { Store } from '../activities/store/store.ts';
import { type Approval, type Decided, DecisionInput } from '../domain/approval.ts';
import { Hint, parseInput, runIdOf } from '../domain/inputs.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { describeStatus } from '../domain/status.ts';
import { lookUp } from './terminated.ts';

/** All that the command line, the inbox and the API send to a run is sent from here. */
export interface Connected {
  client: Client;
  store: Store;
}

export type Action = 'approve' | 'reject';

/** The id that was asked for, or a new one. */
export function idFor(type: string, wanted: string | undefined): string {
  const day = new Date().toISOString().slice(0, 10).replaceAll('-', '');
  const id = wanted ?? `${type}-${day}-${randomBytes(3).toString('hex')}`;
  if (id.toLowerCase() === 'tasks')
    throw new PawlError('bad-input', 'The id "tasks" is taken: pawl/tasks holds the task list.');
  if (id && id.length <= 100 && runIdOf(id) === id) return id;
  throw new PawlError('bad-input', `--id names a branch too: use up to 100 letters, digits, "-", "_" and single dots.`);
}

/** Resolves to the new run's workflow, whose id is the run's. */
export async function startRun({ client, store }: Connected, type: string, input: object, id: string) {
  const taken = new PawlError(
    'bad-input',
    `There is already a run "${id}". See \`pawl status ${id}\`, or choose another --id.`,
  );
  if (await readStatus(store, id)) throw taken;
  return client.workflow
    .start(type, { taskQueue: QUEUES.main, workflowId: id, args: [input], workflowIdReusePolicy: 'REJECT_DUPLICATE' })
    .catch((error) => Promise.reject(error instanceof WorkflowExecutionAlreadyStartedError ? taken : error));
}

/** The workflow of a run that has not ended. It need not have a record yet. */
export async function openWorkflow(connected: Connected, id: string) {
  const { handle, isOpen, status } = await lookUp(connected, id);
  if (isOpen) return handle;
  if (!status) throw noSuchRun(id);
  const why = status.phase === 'finished' ? describeStatus(status) : 'its workflow is gone from Temporal';
  throw new PawlError('refused', `The run ${id} has ended: ${why}.`);
}

/** Sends something to a run that has not ended, and says so too if it ends in that very moment. */
async function sendTo<Answer>(connected: Connected, id: string, send: (handle: WorkflowHandle) => Promise<Answer>) {
  const handle = await openWorkflow(connected, id);
  const answer = await send(handle).catch(async (error) => {
    if (error instanceof WorkflowNotFoundError) await openWorkflow(connected, id);
    throw error;
  });
  return { handle, answer };
}

/** Asks the run's gate; or, for the branch of what is approved already, the workflow that writes one later. */
async function answerTo(connected: Connected, action: Action, id: string, input: DecisionInput, ready: () => unknown) {
  const status = await readStatus(connected.store, id);
  if (action === 'approve' && input.apply && status?.approval?.state === 'approved') {
    const { workflow } = connected.client;
    const { workflowId } = status;
    await ready();
    // The run's own workflow may still be closing.
    await workflow.result(workflowId).catch(() => {});
    return workflow.execute<(input: DecisionInput) => Promise<Decided>>('apply', {
      workflowId,
      taskQueue: QUEUES.main,
      args: [input],
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
  }
  const { handle, answer } = await sendTo(connected, id, async (open) => {
    await ready();
    return open.executeUpdate<Decided, [DecisionInput]>(action, { args: [input] });
  });
  if (answer.accepted) await handle.result();
  return answer;
}

/** Resolves once the decision is carried out. That takes a worker, which `ensureWorker` sees to. */
export async function sendDecision(
  connected: Connected & { ensureWorker(): unknown },
  action: Action,
  id: string,
  input: DecisionInput,
): Promise<Approval> {
  const signed = parseInput(DecisionInput, { ...input, by: input.by ?? userInfo().username });
  const answer = await answerTo(connected, action, id, signed, connected.ensureWorker);
  if (answer.accepted) return answer.approval;
  const done = action === 'reject' ? 'rejected' : input.apply ? 'applied' : 'approved';
  throw new PawlError('refused', `The run ${id} is not ${done}: ${answer.why}`);
}

/** Temporal keeps a signal until a worker takes it, so this needs none. */
export async function steer(connected: Connected, id: string, signal: 'pause' | 'resume' | 'hint', text?: string) {
  const payload = signal === 'hint' ? parseInput(Hint, { text }) : undefined;
  await sendTo(connected, id, (handle) => handle.signal(signal, payload));
}

export const cancelRun = async (connected: Connected, id: string) =>
  (await sendTo(connected, id, (handle) => handle.cancel())).handle;
