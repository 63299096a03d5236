import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter, type WorkflowExecutionDescription, type WorkflowHandle } from '@temporalio/client';
import { HELD_MEMO } from '../domain/queues.ts';

const holdOf = ({ memo, status, raw }: WorkflowExecutionDescription) =>
  status.name === 'RUNNING' && !raw.workflowExtendedInfo?.cancelRequested
    ? (memo?.[HELD_MEMO] as string | undefined)
    : undefined;

/** Why a run is held, if it is. */
export async function heldBecause(handle: WorkflowHandle, execution: WorkflowExecutionDescription) {
  if (!holdOf(execution)) return undefined;
  // A `resume` may be on its way. A worker answers a query only after the signals before it.
  await handle.query('status');
  return holdOf(await handle.describe());
}

const STUCK =
  "Its workflow's code keeps failing or running out of time, as after an upgrade that does not fit it or on a very busy machine; Temporal's UI has the cause.";

/** From its third attempt at a task on, Temporal refuses a workflow's updates. */
export const isStuck = ({ raw }: WorkflowExecutionDescription) => (raw.pendingWorkflowTask?.attempt ?? 0) >= 3;

/** The outages that a run is sitting out. Its steps tell of theirs in their heartbeats. */
export const outagesOf = (execution: WorkflowExecutionDescription): string[] =>
  (execution.raw.pendingActivities ?? [])
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .map((payload) => defaultPayloadConverter.fromPayload(payload))
    .filter((details) => typeof details === 'string')
    .concat(isStuck(execution) ? STUCK : []);

/** Resolves when a run has taken all that was sent to it, and has no step under way. That takes a worker. */
export async function untilIdle(handle: WorkflowHandle): Promise<void> {
  for (; ; await sleep(100)) {
    await handle.query('status');
    const { status, raw } = await handle.describe();
    if (status.name !== 'RUNNING' || !(raw.pendingWorkflowTask || raw.pendingActivities?.length)) return;
  }
}
