import { randomBytes } from 'node:crypto';
import { WorkflowExecutionAlreadyStartedError, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import { undecidedWork } from '../domain/claims.ts';
import { Hint, parseInput, runIdOf } from '../domain/inputs.ts';
import { isDecided } from '../domain/proposals/queued.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { describeStatus } from '../domain/status.ts';
import { noSuchRun, readRecord, readStatus } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import type { Connected } from './connected.ts';
import { closeLost, lookUp } from './terminated.ts';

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

/** Why a run that has no open workflow takes no more orders, and what is left to do. */
export async function hasEnded(store: Store, id: string): Promise<PawlError> {
  const record = await readRecord(store, id);
  if (!record) return noSuchRun(id);
  const isLost = record.phase !== 'finished';
  const why = isLost ? 'its workflow is gone from Temporal' : describeStatus(record);
  const take = undecidedWork(record) && `\`pawl approve ${id} --apply\` still takes its work.`;
  const close = isLost && `\`pawl cancel ${id}\` closes its record.`;
  const undo = record.workflow === 'proposal' && isDecided(record.approval) && `\`pawl undo ${id}\` takes that back.`;
  return new PawlError('refused', [`The run ${id} has ended: ${why}.`, take, close, undo].filter(Boolean).join(' '));
}

/** The workflow of a run that has not ended. It need not have a record yet. */
export async function openWorkflow(connected: Connected, id: string) {
  const { handle, isOpen } = await lookUp(connected, id);
  if (isOpen) return handle;
  throw await hasEnded(connected.store, id);
}

/** Sends something to a run that has not ended, and says so too if it ends in that very moment. */
async function sendTo(connected: Connected, id: string, send: (handle: WorkflowHandle) => Promise<unknown>) {
  await send(await openWorkflow(connected, id)).catch(async (error) => {
    if (error instanceof WorkflowNotFoundError) await openWorkflow(connected, id);
    throw error;
  });
}

/** Temporal keeps a signal until a worker takes it, so this needs none. */
export async function steer(connected: Connected, id: string, signal: 'pause' | 'resume' | 'hint', text?: string) {
  const payload = signal === 'hint' ? parseInput(Hint, { text }) : undefined;
  await sendTo(connected, id, (handle) => handle.signal(signal, payload));
}

/** Resolves to the run's workflow, which has yet to close; or to nothing, if Temporal has lost it. */
export async function cancelRun(connected: Connected, id: string): Promise<WorkflowHandle | undefined> {
  const { handle, isOpen, status } = await lookUp(connected, id);
  if (!isOpen && status && status.phase !== 'finished') return void (await closeLost(connected.store, status));
  await sendTo(connected, id, (open) => open.cancel());
  return handle;
}
