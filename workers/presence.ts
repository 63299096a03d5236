import { hostname } from 'node:os';
import { QUEUES, type Queue } from '../domain/queues.ts';
import type { Temporal } from './temporal.ts';

/** A poll lasts a minute, so a live worker has been seen within this long. */
const SEEN_WITHIN_MS = 75_000;
const ACTIVITY_QUEUE = 2;

/** A standing worker stays until it is stopped. A command's own worker goes with it, so nobody may count on that. */
export const workerIdentity = (standing: boolean) =>
  `pawl-${standing ? 'worker' : 'command'}:${process.pid}@${hostname()}`;

/** Temporal lists a worker for minutes after its death; on this machine there is a quicker way to know. */
function isStanding(identity: string): boolean {
  const [, pid, host] = /^pawl-worker:(\d+)@(.*)$/.exec(identity) ?? [];
  if (!pid || host !== hostname()) return Boolean(pid);
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** The queues, among these, that no standing worker serves. */
export async function unservedQueues({ client, namespace }: Temporal, queues: Queue[] = Object.values(QUEUES)) {
  const served = await Promise.all(
    queues.map(async (name) => {
      const request = { namespace, taskQueue: { name }, taskQueueType: ACTIVITY_QUEUE };
      const { pollers } = await client.workflowService.describeTaskQueue(request);
      return pollers.some(
        ({ identity, lastAccessTime }) =>
          Date.now() - Number(lastAccessTime?.seconds) * 1000 < SEEN_WITHIN_MS && isStanding(identity ?? ''),
      );
    }),
  );
  return queues.filter((_, index) => !served[index]);
}
