import { waitingRoom } from '../activities/waiting-room.ts';
import { isDecided } from '../domain/proposals/queued.ts';
import { PawlError } from '../domain/reasons.ts';
import { queuedOf } from '../domain/record.ts';
import { describeStatus } from '../domain/status.ts';
import { requireRecord } from '../platform/runs/records.ts';
import { takeTurn } from '../platform/turns.ts';
import { pendingFile } from '../scan/proposals/pending.ts';
import type { Connected } from './connected.ts';

/** Takes back the decision on a proposal, which then waits again. That takes a worker, which `ensureWorker` sees to. */
export async function undoDecision(
  { client, store, ensureWorker }: Connected & { ensureWorker(): unknown },
  id: string,
) {
  const { signal } = new AbortController();
  const { repo } = await requireRecord(store, id);
  using _turn = await takeTurn('queue', repo, signal);
  const record = await requireRecord(store, id);
  const queued = queuedOf(record);
  if (!queued)
    throw new PawlError('refused', `${id} is no proposal of a scan, and only a decision on one can be undone.`);
  if (!isDecided(record.approval))
    throw new PawlError('refused', `There is no decision on ${id} to undo: it is ${describeStatus(record)}.`);

  await ensureWorker();
  const { round, undoneSince, ...question } = queued;
  await waitingRoom({ store, client, signal }).ask({
    ...question,
    undoes: { round, hasTask: Boolean(record.approval?.branch) },
  });
  // Only what is pending closes itself once its cause is gone.
  const file = pendingFile(store, repo);
  if (!queued.corrects) await file.write((await file.read()).set(id, queued.proposal));
}
