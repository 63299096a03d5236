import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import { heldBecause, outagesOf } from '../client/progress.ts';
import { QUEUES } from '../domain/queues.ts';
import { Outage, PawlError } from '../domain/reasons.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import { describeStatus } from '../domain/status.ts';
import { readAsides, readPage, readRecord } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import { isUnreachable } from './failure.ts';
import type { Session } from './session.ts';
import { type Output, printDamage, printEvent, printRow, statusLine } from './terminal.ts';

const POLL_MS = 40;
const LOOK_AROUND_MS = 1000;
const PAUSE_WAIT_MS = 10_000;
const HOLD_WAIT_MS = 60_000;

const DOING: Record<string, string> = {
  draftChange: 'drafting',
  checkCommit: 'building',
  measureBaseline: 'measuring HEAD',
  compare: 'measuring',
  checkBehaviour: 'comparing behaviour',
  measureTotal: 'measuring the total gain',
};

export type Followed =
  | { ending: 'result'; record: RunRecord }
  | { ending: 'held'; why: string }
  | { ending: 'interrupted'; isPaused: boolean };

/** Why a workflow that closed left no result, as when it was terminated. */
async function closedEarly(handle: WorkflowHandle): Promise<PawlError> {
  const why = await handle.result().then(
    () => 'It finished, but its record is not in this store. Do pawl and its workers use the same store?',
    (error) => (error.cause ?? error).message,
  );
  return new PawlError('internal', `The run ${handle.workflowId} ended without a result. ${why}`);
}

export const printOutage = (message: string, stream: Output) =>
  printRow('outage', `${message} The run waits until that is over.`, 'red', stream);

/** Prints each event of a run, and each outage, once. */
function narrator(store: Store, id: string, stream: Output) {
  const line = statusLine(stream);
  const began = Date.now();
  const shown = { pages: 0, asides: undefined as number | undefined, outages: new Set<string>() };
  let status: RunStatus | undefined;
  return {
    [Symbol.dispose]: line.clear,
    status: () => status,

    async pages() {
      for (;;) {
        const number = shown.pages;
        const page = await readPage(store, id, number, (damage) => {
          line.clear();
          printDamage(damage);
          shown.pages++;
        });
        if (!page && shown.pages === number) return;
        if (!page) continue;
        shown.pages++;
        status = page.status;
        line.clear();
        for (const event of page.events) printEvent(event, stream);
      }
    },

    async asides() {
      const asides = (await readAsides(store, id)).sort((a, b) => a.at.localeCompare(b.at));
      line.clear();
      for (const event of asides.slice(shown.asides ?? asides.length)) printEvent(event, stream);
      shown.asides = asides.length;
    },

    outages(messages: string[]) {
      line.clear();
      for (const message of new Set(messages).difference(shown.outages)) printOutage(message, stream);
      shown.outages = new Set(messages);
    },

    doing(steps: string[]) {
      const doing = [...new Set(steps.flatMap((step) => DOING[step] ?? []))].join(', ');
      const seconds = Math.round((Date.now() - began) / 1000);
      line.show([`${seconds} s`, status && describeStatus(status), doing].filter(Boolean).join(' · '));
    },
  };
}

/** Shows a run's events as they come, until its result is there or it is held. On Ctrl-C it pauses the run. */
export async function follow(session: Session, handle: WorkflowHandle, id: string, stream: Output): Promise<Followed> {
  using show = narrator(session.store, id, stream);
  const hasResult = () => (show.status()?.outcome ?? 'running') !== 'running';
  const result = async () =>
    ({ ending: 'result', record: (await readRecord(session.store, id)) as RunRecord }) as const;
  const stop = new AbortController();
  let isOpen = true;
  let lookedAt = 0;

  /** Gives the record a moment to show a pause. */
  async function showPause(ms: number, signal?: AbortSignal) {
    const deadline = Date.now() + ms;
    while (show.status()?.phase !== 'paused' && !hasResult() && Date.now() < deadline && !signal?.aborted) {
      await sleep(POLL_MS);
      await show.pages().catch(() => {});
    }
  }

  async function look(): Promise<Followed | undefined> {
    await show.pages();
    if (hasResult()) return result();
    if (!isOpen) throw await closedEarly(handle);
    if (Date.now() - lookedAt < LOOK_AROUND_MS) return undefined;
    const execution = await handle.describe();
    await session.ensureWorker(Object.values(QUEUES), handle.workflowId);
    await show.asides();
    show.outages(outagesOf(execution));
    show.doing(execution.raw.pendingActivities?.map(({ activityType }) => activityType?.name ?? '') ?? []);
    isOpen = execution.status.name === 'RUNNING' || execution.status.name === 'CONTINUED_AS_NEW';
    lookedAt = Date.now();
    const why = await heldBecause(handle, execution);
    if (!why) return undefined;
    // The record will say so too, unless it is the record that cannot be written.
    if (!why.includes('saveJournal')) await showPause(HOLD_WAIT_MS, stop.signal);
    return { ending: 'held', why };
  }

  /** The run outlives an outage of Temporal or the store, and so does its follower. */
  async function waitForRecovery(error: unknown) {
    if (stop.signal.aborted) return undefined;
    if (!(error instanceof Outage || isUnreachable(error))) throw error;
    show.outages([error instanceof Outage ? error.message : 'Temporal does not answer.']);
    await sleep(LOOK_AROUND_MS);
    return undefined;
  }

  session.stopRequested.catch(() => {}).then(() => stop.abort());
  while (!stop.signal.aborted) {
    const followed = await look().catch(waitForRecovery);
    if (followed) return followed;
    await sleep(POLL_MS);
  }
  // It rejects if this command's own worker has failed.
  await session.stopRequested;
  const pause = () => handle.signal('pause');
  const isPaused = await session.client.withDeadline(Date.now() + PAUSE_WAIT_MS, pause).then(
    () => true,
    () => false,
  );
  if (isPaused) await showPause(PAUSE_WAIT_MS);
  session.interrupt();
  return hasResult() ? result() : { ending: 'interrupted', isPaused };
}
