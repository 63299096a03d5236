import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { countPages, readRecord, readStatus, recordKeys } from '../activities/runs/records.ts';
import { putJson, type Store } from '../activities/store/store.ts';
import { runIdOf } from '../domain/inputs.ts';
import type { JournalPage } from '../domain/journal.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import { endedEarly } from '../domain/status.ts';
import type { Connected } from './control.ts';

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

/** Ends a record as its workflow would have. */
async function closeRecord(store: Store, open: RunStatus, ending: Ending): Promise<RunStatus> {
  const { message } = CUT_OFF[ending];
  const { id } = open;
  const at = new Date().toISOString();
  const failure = ending === 'FAILED' ? ({ code: 'internal', message } as const) : undefined;
  const page: JournalPage = {
    number: await countPages(store, id),
    status: { ...open, ...endedEarly(open, failure), updatedAt: at },
    findings: {},
    candidates: [],
    events: [{ at, code: failure ? 'failed' : 'cancelled', message }],
  };
  await (await import('../activities/checkouts/copied.ts')).forgetCopied(store, id);
  const { writeReports } = await import('../activities/runs/reports.ts');
  await writeReports(store, (await readRecord(store, id, page)) as RunRecord);
  await putJson(store, recordKeys(id).page(page.number), page);
  await putJson(store, recordKeys(id).status, page.status);
  return page.status;
}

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
