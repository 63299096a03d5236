import { hash } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { bePatient, retryDuringOutage } from '../activities/outages.ts';
import { runIdOf } from '../domain/inputs.ts';
import { DECLINED, QUEUES } from '../domain/queues.ts';
import { PawlError, TryLater } from '../domain/reasons.ts';
import { clip } from '../domain/text.ts';
import { assertRoom } from '../platform/disk.ts';
import { reportingWaits } from '../platform/locks.ts';
import { noteAside, recordKeys } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';

const HEARTBEAT_MS = 1000;
const STALLED_MS = 300_000;

async function noteRetry(store: Store, { attempt, activityId, activityType, workflowExecution }: Context['info']) {
  if (attempt === 1 || !workflowExecution) return;
  const message = `The step ${activityType} was cut short or failed, and runs again (attempt ${attempt}).`;
  await noteAside(store, runIdOf(workflowExecution.workflowId), `${activityId}-${Date.now()}`, {
    code: 'retry',
    message,
  });
}

/** Notes that a step waits for a lock: once a run for each holder, and once more for each step that it holds up for long. */
function waiterOf(store: Store, { activityId, activityType, workflowExecution }: Context['info']) {
  const run = runIdOf(workflowExecution?.workflowId ?? '');
  async function onWait({ what, ms }: { what: string; ms: number }) {
    const isLong = ms >= STALLED_MS;
    const name = `blocked-${hash('sha256', `${process.pid} ${isLong ? activityId : what}`).slice(0, 12)}`;
    if ((await store.list(recordKeys(run).asides)).includes(`${name}.json`)) return;
    const message = `The step ${activityType} has waited ${Math.round(ms / 1000)} s for ${what}. If a pawl is suspended, as by Ctrl-Z, let it go on or end it.`;
    await noteAside(store, run, name, { code: 'blocked', message });
  }
  return { run, onWait };
}

export interface Supervision {
  /** Cuts the steps under way short. Without it, a worker that stops waits for them. */
  interrupted: AbortSignal;
  /**
   * The workflow that a command's own worker is for. That worker has its command's keys and lifetime, which another
   * run cannot count on.
   */
  only?: string;
}

interface WorkerFacts extends Supervision {
  home: string;
  store: Store;
  standing: boolean;
}

const PUBLISHING = ['pushApproved', 'openDraft'];

const needsItsOwnWorker = ({ taskQueue, activityType }: Context['info']) =>
  taskQueue !== QUEUES.main || PUBLISHING.includes(activityType);

/** An agent's step outlasts an attempt that Temporal has only timed out, since the next attempt wants its answer. */
function patienceOf(context: Context): AbortSignal {
  if (context.info.taskQueue !== QUEUES.agent) return context.cancellationSignal;
  const end = new AbortController();
  addAbortListener(context.cancellationSignal, () => context.cancellationDetails?.cancelRequested && end.abort());
  return end.signal;
}

/**
 * What every activity gets without asking: a heartbeat, room on the disk, a note in the record when it is retried or
 * waits long for a lock, no retry for a `PawlError`, and a cancellation signal that also fires when the worker is interrupted.
 */
export function supervise({ home, store, standing, interrupted, only }: WorkerFacts): ActivityInterceptorsFactory {
  /** The latest attempt of each step that is running here. */
  const attempts = new Map<string, Promise<unknown>>();

  async function attempt({ info }: Context, work: () => Promise<unknown>) {
    try {
      await retryDuringOutage(() => assertRoom(home));
      await noteRetry(store, info);
      if (!standing && needsItsOwnWorker(info) && info.workflowExecution?.workflowId !== only)
        throw ApplicationFailure.nonRetryable('This worker serves another run.', DECLINED);
      return await reportingWaits(waiterOf(store, info), work);
    } catch (error) {
      // Whatever a step says when it is interrupted, or has run out of space, is not a finding about the candidate.
      if (interrupted.aborted) throw ApplicationFailure.retryable('The worker was stopped.');
      if (error instanceof TryLater)
        throw ApplicationFailure.create({ message: error.message, nextRetryDelay: error.afterMs });
      if (!(error instanceof PawlError)) throw error;
      await assertRoom(home);
      throw ApplicationFailure.nonRetryable(clip(error.message, 10_000), error.code);
    }
  }

  return (context) => ({
    inbound: {
      async execute(input, next) {
        const patience = bePatient(context, AbortSignal.any([patienceOf(context), interrupted]));
        Object.assign(context, { cancellationSignal: AbortSignal.any([context.cancellationSignal, interrupted]) });
        using _heartbeat = setInterval(() => context.heartbeat(patience.outage), HEARTBEAT_MS);
        // After a machine's sleep Temporal has given up on an attempt that is still here, and may be storing its result.
        const step = `${context.info.workflowExecution?.runId} ${context.info.activityId}`;
        const turn = Promise.allSettled([attempts.get(step)]).then(() => attempt(context, () => next(input)));
        attempts.set(step, turn);
        try {
          return await turn;
        } finally {
          if (attempts.get(step) === turn) attempts.delete(step);
        }
      },
    },
  });
}
