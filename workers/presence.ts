import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUEUES, type Queue } from '../domain/queues.ts';
import type { Temporal } from './temporal.ts';

const POLL_MS = 12_000;
const SEEN_WITHIN_MS = 30_000;
const ACTIVITY_QUEUE = 2;

/** A standing worker stays until it is stopped. A command's own worker goes with it, so nobody may count on that. */
export const workerIdentity = (standing: boolean) =>
  `pawl-${standing ? 'worker' : 'command'}:${process.pid}@${hostname()}`;

/** A worker whose slots are all taken does not poll its queue, and would look dead. So it also polls this empty one. */
const presenceOf = (queue: Queue) => ({ name: `${queue}-presence` });

/** Shows that a standing worker serves these queues, until it is disposed and its connection is closed. */
export function announce({ client, namespace }: Temporal, queues: Queue[]): Disposable {
  let isServing = true;
  async function keepPolling(queue: Queue) {
    const request = { namespace, taskQueue: presenceOf(queue), identity: workerIdentity(true) };
    const poll = () =>
      client.withDeadline(Date.now() + POLL_MS, () => client.workflowService.pollActivityTaskQueue(request));
    while (isServing) await poll().catch(() => sleep(200, undefined, { ref: false }));
  }
  for (const queue of queues) void keepPolling(queue);
  return {
    [Symbol.dispose]() {
      isServing = false;
    },
  };
}

/** Temporal lists a worker for minutes after its death; on this machine there is a quicker way to know. */
function mayBeAlive(identity: string): boolean {
  const [, pid, host] = /:(\d+)@(.*)$/.exec(identity) ?? [];
  if (host !== hostname()) return true;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** The queues, among these, that no standing worker serves. */
export async function unservedQueues({ client, namespace }: Temporal, queues: Queue[] = Object.values(QUEUES)) {
  const served = await Promise.all(
    queues.map(async (queue) => {
      const request = { namespace, taskQueue: presenceOf(queue), taskQueueType: ACTIVITY_QUEUE };
      const { pollers } = await client.workflowService.describeTaskQueue(request);
      return pollers.some(
        ({ identity, lastAccessTime }) =>
          Date.now() - Number(lastAccessTime?.seconds) * 1000 < SEEN_WITHIN_MS && mayBeAlive(identity ?? ''),
      );
    }),
  );
  return queues.filter((_, index) => !served[index]);
}
