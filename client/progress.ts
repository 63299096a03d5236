import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter, type WorkflowExecutionDescription, type WorkflowHandle } from '@temporalio/client';
import { HELD_MEMO } from '../domain/queues.ts';

/** Why a run is held, if it is. */
export async function heldBecause(handle: WorkflowHandle, { memo, status, raw }: WorkflowExecutionDescription) {
  if (status.name !== 'RUNNING' || !memo?.[HELD_MEMO] || raw.workflowExtendedInfo?.cancelRequested) return undefined;
  // A `resume` may be on its way. A worker answers a query only after the signals before it.
  await handle.query('status');
  return (await handle.describe()).memo?.[HELD_MEMO] as string | undefined;
}

const BROKEN =
  "Its workflow's code keeps failing, as after an upgrade that does not fit it; Temporal's UI has the error.";

/** The outages that a run is sitting out. Its steps tell of theirs in their heartbeats. */
export const outagesOf = ({ raw }: WorkflowExecutionDescription): string[] =>
  (raw.pendingActivities ?? [])
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .map((payload) => defaultPayloadConverter.fromPayload(payload))
    .filter((details) => typeof details === 'string')
    .concat((raw.pendingWorkflowTask?.attempt ?? 0) > 3 ? BROKEN : []);

/** Resolves when a run has taken all that was sent to it, and has no step under way. That takes a worker. */
export async function untilIdle(handle: WorkflowHandle): Promise<void> {
  for (; ; await sleep(100)) {
    await handle.query('status');
    const { status, raw } = await handle.describe();
    if (status.name !== 'RUNNING' || !(raw.pendingWorkflowTask || raw.pendingActivities?.length)) return;
  }
}
