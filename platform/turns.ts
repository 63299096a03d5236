import { join } from 'node:path';
import { machineLockDir } from '../config/home.ts';
import { lock } from './locks.ts';
import { repositoryKey } from './runs/context.ts';

/** Has the activities that do one job for one folder take turns, across this machine's processes. */
export const takeTurn = (job: 'queue' | 'tasks' | 'publish', folder: string, signal: AbortSignal) =>
  lock(join(machineLockDir(), `${job}-${repositoryKey(folder)}`), 'exclusive', signal);
