import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { runIdOf } from '../domain/inputs.ts';
import type { RunStatus } from '../domain/record.ts';
import { endedEarly } from '../domain/status.ts';
import { readStatus } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import { amendRecord } from '../records/amend.ts';
import type { Connected } from './connected.ts';

const WATCH_MS = 5000;
const LONGEST_ROUND_MS = 60_000;
/** Temporal's list lags behind, and its clock is not ours. */
const OVERLAP_MS = 3_600_000;

/** The ways in which a workflow closes without having said so, as Temporal's list and its client name them. */
const CUT_OFF = {
  TERMINATED: { listed: 'Terminated', message: 'Its workflow was terminated in Temporal.' },
  TIMED_OUT: { listed: 'TimedOut', message: 'Its workflow timed out in Temporal.' },
  CANCELLED: { listed: 'Canceled', message: 'It was cancelled while it could keep no record.' },
  FAILED: { listed: 'Failed', message: "It failed while it could keep no record. Temporal's history has the cause." },
};
type Ending = keyof typeof CUT_OFF;

export const LOST = 'Temporal no longer knows its workflow.';

/** Ends a record as its workflow would have. */
function closeRecord(store: Store, open: RunStatus, ending: Ending): Promise<RunStatus> {
  const { message } = CUT_OFF[ending];
  const failure = ending === 'FAILED' ? ({ code: 'internal', message } as const) : undefined;
  return amendRecord(store, { ...open, ...endedEarly(open, failure) }, [
    { code: failure ? 'failed' : 'cancelled', message },
  ]);
}

/** Ends the record of a workflow that Temporal does not know, on a person's word. */
export const closeLost = (store: Store, open: RunStatus) =>
  amendRecord(store, { ...open, ...endedEarly(open) }, [
    { code: 'cancelled', message: `The run was cancelled. ${LOST}` },
  ]);

/**
 * A run's status, and whether its workflow is open. One that was cut off runs no more code, so its record is ended
 * here. One that Temporal does not know is left alone: this may be the wrong server.
 */
export async function lookUp({ client, store }: Connected, id: string) {
  const handle = client.workflow.getHandle((await readStatus(store, id))?.workflowId ?? id);
  const execution = await handle
    .describe()
    .catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  const state = execution?.status.name ?? '';
  // Read after that, since the record of a closed workflow is final.
  const status = await readStatus(store, id);
  const isCutOff = state in CUT_OFF && status && status.phase !== 'finished';
  return {
    handle,
    execution,
    isOpen: state === 'RUNNING',
    status: isCutOff ? await closeRecord(store, status, state as Ending) : status,
  };
}

async function closeCutOff(connected: Connected, since: Date) {
  const states = Object.values(CUT_OFF).map(({ listed }) => `"${listed}"`);
  const query = `ExecutionStatus IN (${states.join(', ')}) AND CloseTime > "${since.toISOString()}"`;
  for await (const { workflowId } of connected.client.workflow.list({ query })) {
    const status = await readStatus(connected.store, runIdOf(workflowId));
    if (status && status.phase !== 'finished') await lookUp(connected, status.id);
  }
}

/** Ends the records of workflows that were cut off, until it is disposed. */
export function watchTerminated(connected: Connected): AsyncDisposable {
  const stop = new AbortController();
  const { signal } = stop;
  const watching = (async () => {
    for (let since = new Date(0); !signal.aborted; await sleep(WATCH_MS, undefined, { signal }).catch(() => {})) {
      const next = new Date(Date.now() - OVERLAP_MS);
      try {
        await connected.client.withDeadline(Date.now() + LONGEST_ROUND_MS, () => closeCutOff(connected, since));
        since = next;
      } catch {
        // The next round makes up for it.
      }
    }
  })();
  return {
    [Symbol.asyncDispose]() {
      stop.abort();
      return watching;
    },
  };
}
