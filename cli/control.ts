import { setTimeout as sleep } from 'node:timers/promises';
import { cancelRun, steer } from '../client/control.ts';
import { approvalOf, sendDecision, signed } from '../client/decisions.ts';
import { applyWithoutTemporal } from '../client/late.ts';
import { heldBecause, outagesOf, untilIdle } from '../client/progress.ts';
import { lookUp } from '../client/terminated.ts';
import { undoDecision } from '../client/undo.ts';
import { pawlHome } from '../config/home.ts';
import type { Action, DecisionInput } from '../domain/approval.ts';
import { subjectsOf } from '../domain/proposals/proposal.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { countPages, readStatus, requireRecord } from '../platform/runs/records.ts';
import { openStore } from '../platform/store/index.ts';
import type { Store } from '../platform/store/store.ts';
import { describeFailure, isTemporalFailure } from './failure.ts';
import { printOutage } from './follow.ts';
import { printResult } from './result.ts';
import { followToResult } from './runs.ts';
import { openSession, type Session } from './session.ts';
import { print, printEvent, printJson } from './terminal.ts';

const LOOK_MS = 2000;
const INTERRUPTED = 'Interrupted.';

/** Waits for something that a run must do, and says what keeps it. It gives up if the run is held, or the user does. */
async function waitFor(session: Session, id: string, work: Promise<unknown>) {
  const done = Symbol();
  const ended = Promise.race([
    work.then(() => done),
    session.stopRequested.then(() => {
      session.interrupt();
      throw new PawlError('refused', INTERRUPTED);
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

const show = (record: RunRecord, store: Store, json?: boolean) =>
  json ? printJson(record) : printResult(record, store);

const showRun = async ({ store }: Session, id: string, json?: boolean) =>
  show(await requireRecord(store, id), store, json);

/** Throws Temporal's failure on, unless the store alone can give the branch. */
async function applyDespite(failure: unknown, store: Store, id: string, input: DecisionInput) {
  const answer = await applyWithoutTemporal({ home: pawlHome(), store }, id, input, describeFailure(failure));
  if (!answer) throw failure;
  return approvalOf(answer, { action: 'approve', id, input });
}

async function carryOut(opening: Promise<Session>, store: Store, action: Action, id: string, input: DecisionInput) {
  let isConnected = false;
  try {
    const session = await opening;
    isConnected = true;
    const ensureWorker = () => session.ensureWorker([QUEUES.main]);
    const sent = sendDecision({ ...session, ensureWorker }, action, id, input);
    await waitFor(session, id, sent);
    return await sent;
  } catch (error) {
    if (!input.apply || (isConnected && !isTemporalFailure(error))) throw error;
    return applyDespite(error, store, id, input);
  }
}

/** A mute is kept in pawl's store. In the config it also reaches other machines. */
function printMutes(records: RunRecord[]) {
  const byType = Map.groupBy(
    records.flatMap(({ proposal }) => proposal ?? []),
    ({ type }) => type,
  );
  const lines = [...byType].map(([type, all]) => `    ${type}: ${JSON.stringify(all.flatMap(subjectsOf))}`);
  if (lines.length > 0)
    print(['', 'To mute this on other machines too, add to pawl.yaml:', 'scan:', '  mute:', ...lines].join('\n'));
}

/** Of several decisions, one that is refused does not stop the others. */
export async function decide(action: Action, ids: string[], { json, ...options }: DecisionInput & { json?: boolean }) {
  const began = new Date().toISOString();
  const store = await openStore(pawlHome());
  const input = signed({ ...options, cwd: process.cwd() });
  const isSeveral = ids.length > 1;
  // A misspelt id is caught before anything is decided.
  if (isSeveral) for (const id of ids) await requireRecord(store, id);
  const records: RunRecord[] = [];
  const opening = openSession();
  await using _session = await opening.catch(() => undefined);
  for (const id of new Set(ids)) {
    try {
      const approval = await carryOut(opening, store, action, id, input);
      records.push({ ...(await requireRecord(store, id)), approval });
    } catch (error) {
      if (!isSeveral || !(error instanceof PawlError) || error.message === INTERRUPTED) throw error;
      print(`pawl: ${error.message}`, process.stderr);
      process.exitCode = 1;
    }
  }
  for (const event of records.flatMap(({ events }) => events))
    if (event.code === 'fallback' && event.at >= began) printEvent(event, process.stderr);
  if (json) return printJson(isSeveral ? records : records[0]);
  for (const record of records) printResult(record, store);
  if (input.mute) printMutes(records);
}

export async function undo(id: string, { json }: { json?: boolean }) {
  const began = new Date().toISOString();
  await using session = await openSession();
  await waitFor(session, id, undoDecision({ ...session, ensureWorker: () => session.ensureWorker([QUEUES.main]) }, id));
  const record = await requireRecord(session.store, id);
  const failures = record.events.filter(({ code, at }) => code === 'failed' && at >= began);
  for (const event of failures) printEvent(event, process.stderr);
  if (failures.length > 0) process.exitCode = 1;
  show(record, session.store, json);
}

export async function cancel(id: string, { json }: { json?: boolean }) {
  await using session = await openSession();
  const handle = await cancelRun(session, id);
  if (handle) {
    await session.ensureWorker([QUEUES.main]);
    await waitFor(
      session,
      id,
      handle.result().catch(() => {}),
    );
  }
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
  await followToResult(session, handle, { id: status?.id ?? id, json });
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
