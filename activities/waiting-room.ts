import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { correctionId, needsCorrection, WITHDRAW } from '../domain/proposals/queued.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { queuedOf, type RunRecord, RunStatus } from '../domain/record.ts';
import { contextKey, readContext } from '../platform/runs/context.ts';
import { countPages, readRecord } from '../platform/runs/records.ts';
import { putJson, type Store } from '../platform/store/store.ts';
import type { Standing, WaitingRoom } from '../scan/proposals/queue.ts';

const POLL_MS = 50;
const LONGEST_WAIT_MS = 120_000;

const unlessClosed = <Value>(call: Promise<Value>) =>
  call.catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));

export function waitingRoom({
  store,
  client,
  signal,
}: {
  store: Store;
  client: Client;
  signal: AbortSignal;
}): WaitingRoom {
  const { workflow } = client;

  /** Temporal is asked first, since the record of a closed workflow is final. */
  async function look(id: string): Promise<Standing> {
    const execution = await unlessClosed(workflow.getHandle(id).describe());
    const record = await readRecord(store, id);
    return { open: execution?.status.name === 'RUNNING', record, queued: queuedOf(record) };
  }

  async function closedOr(id: string, isReady: (standing: Standing) => boolean): Promise<Standing> {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; ) {
      const standing = await look(id);
      if (!standing.open || isReady(standing)) return standing;
      await sleep(POLL_MS, undefined, { signal });
    }
    throw new Error(`The proposal ${id} does not answer. Does a worker serve the queue ${QUEUES.main}?`);
  }

  const isWaiting = ({ record }: Standing) => record?.phase === 'waiting';
  const standingOf = (id: string) => closedOr(id, isWaiting);

  async function withdraw(id: string, reason: string): Promise<Standing> {
    if ((await standingOf(id)).open) await unlessClosed(workflow.getHandle(id).signal(WITHDRAW, reason));
    return closedOr(id, () => false);
  }

  /** The record so far, for the next round to add to. */
  async function journalOf(record: RunRecord) {
    const { approval, failure, ...status } = RunStatus.parse(record);
    const pages = await countPages(store, record.id);
    return { status: { ...status, phase: 'preparing', outcome: 'running' }, pages };
  }

  return {
    standingOf,
    withdraw,

    async ask(question) {
      const { id } = question.proposal;
      const { record, queued } = await withdraw(id, 'Its evidence has changed.');
      // Before the new round exists, since a retry that finds it does nothing more.
      if (queued && needsCorrection(queued)) await withdraw(correctionId(id), 'The contradiction waits anew.');
      const round = (queued?.round ?? 0) + 1;
      // A round takes its commit and config from its own scan, which `gc` may have removed by the time of an undo.
      const from = question.undoes ? id : (question.corrects ?? question.scan);
      await putJson(store, contextKey(id), { ...(await readContext(store, from)), id });
      const args = [{ ...question, round }, ...(record ? [await journalOf(record)] : [])];
      await workflow.start('proposal', { taskQueue: QUEUES.main, workflowId: id, args });
      const begun = await closedOr(id, (standing) => standing.queued?.round === round && isWaiting(standing));
      if (begun.queued?.round !== round)
        throw new PawlError('internal', `The proposal ${id} was not queued. \`pawl status ${id}\` says why.`);
    },
  };
}
