import { setTimeout as sleep } from 'node:timers/promises';
import { countPages, readStatus, requireRecord } from '../activities/runs/records.ts';
import { type Action, cancelRun, sendDecision, steer } from '../client/control.ts';
import { heldBecause, outagesOf, untilIdle } from '../client/progress.ts';
import { lookUp } from '../client/terminated.ts';
import type { DecisionInput } from '../domain/approval.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { printOutage } from './follow.ts';
import { printResult } from './result.ts';
import { seeThrough } from './runs.ts';
import { openSession, type Session } from './session.ts';
import { print, printJson } from './terminal.ts';

const LOOK_MS = 2000;

/** Waits for something that a run must do, and says what keeps it. It gives up if the run is held, or the user does. */
async function waitFor(session: Session, id: string, work: Promise<unknown>) {
  const done = Symbol();
  const ended = Promise.race([
    work.then(() => done),
    session.stopRequested.then(() => {
      session.interrupt();
      throw new PawlError('refused', 'Interrupted.');
    }),
  ]);
  const shown = new Set<string>();
  async function look() {
    const handle = session.client.workflow.getHandle((await readStatus(session.store, id))?.workflowId ?? id);
    const execution = await handle.describe();
    // The worker that was there at first may have gone.
    await session.ensureWorker([QUEUES.main]);
    for (const outage of outagesOf(execution))
      if (!shown.has(outage) && shown.add(outage)) printOutage(outage, process.stderr);
    return heldBecause(handle, execution);
  }
  while ((await Promise.race([ended, sleep(LOOK_MS, undefined, { ref: false })])) !== done) {
    const why = await Promise.race([ended, look().catch(() => {})]);
    if (typeof why === 'string')
      throw new PawlError('internal', `${why}\nThe run is held. \`pawl resume ${id}\` goes on.`);
  }
}

async function showRun(session: Session, id: string, json?: boolean) {
  const record = await requireRecord(session.store, id);
  if (json) printJson(record);
  else printResult(record, session.store);
}

export async function decide(action: Action, id: string, { json, ...input }: DecisionInput & { json?: boolean }) {
  await using session = await openSession();
  const ensureWorker = () => session.ensureWorker([QUEUES.main]);
  await waitFor(session, id, sendDecision({ ...session, ensureWorker }, action, id, input));
  await showRun(session, id, json);
}

export async function cancel(id: string, { json }: { json?: boolean }) {
  await using session = await openSession();
  const handle = await cancelRun(session, id);
  await session.ensureWorker([QUEUES.main]);
  await waitFor(
    session,
    id,
    handle.result().catch(() => {}),
  );
  // A run that could keep no record has not written its own ending.
  if ((await countPages(session.store, id)) === 0)
    return print(`${id} is cancelled. It has no record.`, process.stderr);
  await lookUp(session, id);
  await showRun(session, id, json);
}

export async function resume(id: string, { json }: { json?: boolean }) {
  await using session = await openSession();
  const [sent] = await Promise.allSettled([steer(session, id, 'resume')]);
  const { handle, status, isOpen } = await lookUp(session, id);
  if (!isOpen && status?.phase === 'finished') return await showRun(session, id, json);
  if (sent.status === 'rejected') throw sent.reason;
  // A run that has its result may still have been cut short while it carried out a decision, or closed.
  if (status && status.outcome !== 'running') {
    await session.ensureWorker([QUEUES.main]);
    await waitFor(session, id, untilIdle(handle));
  }
  await seeThrough(session, handle, { id: status?.id ?? id, json });
}

export async function pause(id: string) {
  await using session = await openSession();
  await steer(session, id, 'pause');
  print(`${id} finishes the steps under way, then waits for \`pawl resume ${id}\`.`);
}

export async function hint(id: string, text: string) {
  await using session = await openSession();
  await steer(session, id, 'hint', text);
  print(text.trim() ? 'The next candidates get the hint.' : 'The hint is withdrawn.');
}
