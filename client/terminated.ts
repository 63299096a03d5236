import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { countPages, readRecord, readStatus, recordKeys } from '../activities/runs/records.ts';
import { putJson, type Store } from '../activities/store/store.ts';
import { runIdOf } from '../domain/inputs.ts';
import type { JournalPage } from '../domain/journal.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import type { Connected } from './control.ts';

const WATCH_MS = 5000;

/** Ends a record as a cancellation would have. */
async function closeRecord(store: Store, open: RunStatus): Promise<RunStatus> {
  const { id, outcome, approval } = open;
  const at = new Date().toISOString();
  const page: JournalPage = {
    number: await countPages(store, id),
    status: {
      ...open,
      phase: 'finished',
      outcome: outcome === 'running' ? 'cancelled' : outcome,
      approval: approval?.state === 'waiting' ? { ...approval, state: 'withdrawn' } : approval,
      updatedAt: at,
    },
    findings: {},
    candidates: [],
    events: [{ at, code: 'cancelled', message: 'Its workflow was terminated in Temporal.' }],
  };
  const { writeReports } = await import('../activities/runs/reports.ts');
  await writeReports(store, (await readRecord(store, id, page)) as RunRecord);
  await putJson(store, recordKeys(id).page(page.number), page);
  await putJson(store, recordKeys(id).status, page.status);
  return page.status;
}

/**
 * A run's status, and whether its workflow is open. A terminated workflow runs no more code, so its record is ended
 * here. One that Temporal does not know is left alone: this may be the wrong server.
 */
export async function lookUp({ client, store }: Connected, id: string) {
  const status = await readStatus(store, id);
  const handle = client.workflow.getHandle(status?.workflowId ?? id);
  const execution = await handle
    .describe()
    .catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  const isCutOff = execution?.status.name === 'TERMINATED' && status && status.phase !== 'finished';
  return {
    handle,
    isOpen: execution?.status.name === 'RUNNING',
    status: isCutOff ? await closeRecord(store, status) : status,
  };
}

async function closeTerminated(connected: Connected) {
  for await (const { workflowId } of connected.client.workflow.list({ query: 'ExecutionStatus="Terminated"' })) {
    const status = await readStatus(connected.store, runIdOf(workflowId));
    if (status && status.phase !== 'finished') await lookUp(connected, status.id);
  }
}

/** Ends the records of terminated workflows, until it is disposed. */
export function watchTerminated(connected: Connected): AsyncDisposable {
  const stop = new AbortController();
  const { signal } = stop;
  const watching = (async () => {
    while (!signal.aborted) {
      // A round that fails is made up for by the next.
      await connected.client.withAbortSignal(signal, () => closeTerminated(connected)).catch(() => {});
      await sleep(WATCH_MS, undefined, { signal }).catch(() => {});
    }
  })();
  return {
    [Symbol.asyncDispose]() {
      stop.abort();
      return watching;
    },
  };
}
