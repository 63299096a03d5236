import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { QUEUES, type Queue } from '../domain/queues.ts';
import type { Temporal } from './temporal.ts';

const POLL_MS = 12_000;
const SEEN_WITHIN_MS = 30_000;
/** A worker's own polls take up to a minute. */
const POLLED_WITHIN_MS = 75_000;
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

/** The live workers that have polled a queue lately. */
async function pollersOf(client: Client, taskQueue: { name: string }, withinMs: number): Promise<string[]> {
  const request = { namespace: client.options.namespace, taskQueue, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await client.workflowService.describeTaskQueue(request);
  return pollers
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < withinMs)
    .map(({ identity }) => identity ?? '')
    .filter(mayBeAlive);
}

/** The queues, among these, that no standing worker serves. */
export async function unservedQueues({ client }: Temporal, queues: Queue[] = Object.values(QUEUES)) {
  const workers = await Promise.all(queues.map((queue) => pollersOf(client, presenceOf(queue), SEEN_WITHIN_MS)));
  return queues.filter((_, index) => workers[index]?.length === 0);
}

/** Whether any worker but this command's own takes runs forward. */
export const hasOtherWorker = async (client: Client) =>
  (await pollersOf(client, { name: QUEUES.main }, POLLED_WITHIN_MS)).some(
    (identity) => identity !== workerIdentity(false),
  );
