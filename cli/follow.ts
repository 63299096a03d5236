import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import { readRecord, readRetries, recordKeys } from '../activities/runs/records.ts';
import { getJson } from '../activities/store/store.ts';
import type { JournalPage } from '../domain/journal.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import { describeStatus } from '../domain/status.ts';
import type { Session } from './session.ts';
import { printEvent, statusLine } from './terminal.ts';

const POLL_MS = 40;
const LOOK_AROUND_MS = 1000;
const PAUSE_WAIT_MS = 3000;

const DOING: Record<string, string> = {
  draftChange: 'drafting',
  checkCommit: 'building',
  measureBaseline: 'measuring HEAD',
  compare: 'measuring',
  checkBehaviour: 'comparing behaviour',
  measureTotal: 'measuring the total gain',
};

/** Why a workflow that closed left no result, as when it was terminated. */
async function closedEarly(handle: WorkflowHandle): Promise<PawlError> {
  const why = await handle.result().then(
    () => 'It finished, but its record is not in this store. Do pawl and its workers use the same store?',
    (error) => (error.cause ?? error).message,
  );
  return new PawlError('internal', `The run ${handle.workflowId} ended without a result. ${why}`);
}

/**
 * Shows a run's events as they come, until its result is there. On Ctrl-C it pauses the run and resolves to undefined.
 */
export async function follow(
  session: Session,
  handle: WorkflowHandle,
  { id, stream }: { id: string; stream: NodeJS.WriteStream },
): Promise<RunRecord | undefined> {
  const { store } = session;
  const began = Date.now();
  using line = statusLine(stream);
  let next = 0;
  let status: RunStatus | undefined;
  let retriesShown = (await readRetries(store, id)).length;

  async function showNewPages() {
    for (;;) {
      const page = await getJson<JournalPage>(store, recordKeys(id).page(next));
      if (!page) return;
      next++;
      status = page.status;
      line.clear();
      for (const event of page.events) printEvent(event, stream);
    }
  }
  const hasResult = () => status !== undefined && status.outcome !== 'running';

  /** Resolves to whether the workflow is still open. */
  async function lookAround() {
    const { status: execution, raw } = await handle.describe();
    await session.ensureWorker(Object.values(QUEUES), handle.workflowId);
    const retries = (await readRetries(store, id)).sort((a, b) => a.at.localeCompare(b.at));
    line.clear();
    for (const event of retries.slice(retriesShown)) printEvent(event, stream);
    retriesShown = retries.length;
    const doing = new Set(raw.pendingActivities?.flatMap(({ activityType }) => DOING[activityType?.name ?? ''] ?? []));
    const seconds = Math.round((Date.now() - began) / 1000);
    line.show([`${seconds} s`, status && describeStatus(status), [...doing].join(', ')].filter(Boolean).join(' · '));
    return execution.name === 'RUNNING' || execution.name === 'CONTINUED_AS_NEW';
  }

  let stopping = false;
  let failure: unknown;
  session.stopRequested.then(
    () => (stopping = true),
    (error) => (failure = error),
  );
  for (let lookedAt = 0, open = true; !stopping; await sleep(POLL_MS)) {
    if (failure) throw failure;
    await showNewPages();
    if (hasResult()) return readRecord(store, id);
    if (!open) throw await closedEarly(handle);
    if (Date.now() - lookedAt < LOOK_AROUND_MS) continue;
    // The embedded server comes back by itself after a crash, so a look that fails is tried again.
    open = await lookAround().catch((error) =>
      error.name === 'ServiceError' || 'details' in error ? true : Promise.reject(error),
    );
    lookedAt = Date.now();
  }

  await handle.signal('pause').catch(() => {});
  for (
    const until = Date.now() + PAUSE_WAIT_MS;
    status?.phase !== 'paused' && !hasResult() && Date.now() < until;
    await sleep(POLL_MS)
  )
    await showNewPages();
  session.interrupt();
  return hasResult() ? readRecord(store, id) : undefined;
}
