import { userInfo } from 'node:os';
import { WorkflowNotFoundError } from '@temporalio/client';
import { readRecord, readStatus } from '../activities/runs/records.ts';
import type { Decided, DecisionInput } from '../domain/approval.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { describeStatus } from '../domain/status.ts';
import { printResult } from './result.ts';
import { seeThrough } from './runs.ts';
import { openSession, type Session } from './session.ts';
import { print, printJson } from './terminal.ts';

/** The workflow of a run that has not ended. It need not have a record yet. */
export async function openWorkflow({ client, store }: Pick<Session, 'client' | 'store'>, id: string) {
  const status = await readStatus(store, id);
  const handle = client.workflow.getHandle(status?.workflowId ?? id);
  const execution = await handle
    .describe()
    .catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  if (execution?.status.name === 'RUNNING') return handle;
  if (!status) throw new PawlError('bad-input', `There is no run "${id}". \`pawl status\` lists the runs.`);
  const why = status.phase === 'finished' ? describeStatus(status) : 'its workflow is gone from Temporal';
  throw new PawlError('refused', `The run ${id} has ended: ${why}.`);
}

/** Waits for something that needs a worker, unless the user gives up first. */
async function withWorker<Value>(session: Session, work: () => Promise<Value>): Promise<Value> {
  await session.ensureWorker([QUEUES.main]);
  const interrupted = session.stopRequested.then(() => Promise.reject(new PawlError('refused', 'Interrupted.')));
  return Promise.race([work(), interrupted]);
}

async function showRun(session: Session, id: string, json?: boolean) {
  const record = (await readRecord(session.store, id)) as RunRecord;
  if (json) printJson(record);
  else printResult(record, session.store);
}

export async function sendDecision(
  action: 'approve' | 'reject',
  id: string,
  { json, ...input }: DecisionInput & { json?: boolean },
) {
  await using session = await openSession();
  const handle = await openWorkflow(session, id);
  await withWorker(session, async () => {
    const args: [DecisionInput] = [{ ...input, by: input.by ?? userInfo().username }];
    const answer = await handle.executeUpdate<Decided, [DecisionInput]>(action, { args });
    if (!answer.accepted)
      throw new PawlError(
        'refused',
        `The run ${id} is not ${action === 'approve' ? 'approved' : 'rejected'}: ${answer.why}`,
      );
    await handle.result();
  });
  await showRun(session, id, json);
}

export async function cancel(id: string, { json }: { json?: boolean }) {
  await using session = await openSession();
  const handle = await openWorkflow(session, id);
  await handle.cancel();
  await withWorker(session, () => handle.result().catch(() => {}));
  await showRun(session, id, json);
}

export async function resume(id: string, { json }: { json?: boolean }) {
  await using session = await openSession();
  const status = await readStatus(session.store, id);
  if (status && status.outcome !== 'running') return await showRun(session, id, json);
  const handle = await openWorkflow(session, id);
  await handle.signal('resume');
  await seeThrough(session, handle, { id: status?.id ?? id, json });
}

/** Temporal keeps a signal until a worker takes it, so this needs none. */
export async function steer(id: string, signal: 'pause' | 'hint', payload?: object) {
  await using session = await openSession();
  await (await openWorkflow(session, id)).signal(signal, payload);
  print(
    signal === 'pause'
      ? `${id} finishes the steps under way, then waits for \`pawl resume ${id}\`.`
      : 'The next candidates get the hint.',
  );
}
