import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isFull } from '../disk.ts';
import { removeTree } from '../files.ts';
import type { Mirror } from '../git/mirror.ts';
import { createWorktree, type Worktree } from './worktree.ts';

/** Builds worth keeping for one repository: the start, the best, and the candidates under way. */
const BUILDS_KEPT = 4;
const MOST_IDLE = 16;

export interface Slot extends Worktree {
  /** Drafts and builds never share a slot: only a build gets the files of `copy`. */
  group: string;
  /** Names the finished build that it holds. */
  built?: string;
  /** The dependencies that it holds. */
  dependencies?: { key: string; paths: string[]; downloads: string };
}

export type Pool = ReturnType<typeof createPool>;

/** Work trees are used again, because resetting one costs a tenth of making one. */
export function createPool(scratch: string) {
  /** The least recently used comes first. */
  const idle: Slot[] = [];

  function takeIdle(group: string, build?: string): Slot | undefined {
    const own = idle.filter((slot) => slot.group === group);
    const slot =
      own.find(({ built }) => built === build) ??
      own.find(({ built }) => built === undefined) ??
      (own.length >= BUILDS_KEPT ? own[0] : undefined);
    if (slot) idle.splice(idle.indexOf(slot), 1);
    return slot;
  }

  return {
    /** Runs `prepare` on a slot, and lends it out. A slot whose preparation failed may be in any state, and goes. */
    async lease(
      wanted: { mirror: Mirror; purpose: 'draft' | 'build'; build?: string },
      prepare: (slot: Slot) => Promise<void>,
    ): Promise<{ slot: Slot } & AsyncDisposable> {
      const group = `${wanted.purpose} ${wanted.mirror.dir}`;
      const slot = takeIdle(group, wanted.build) ?? {
        ...(await createWorktree(wanted.mirror, join(scratch, randomUUID().slice(0, 8)))),
        group,
      };
      try {
        await prepare(slot);
      } catch (error) {
        await removeTree(slot.home);
        throw error;
      }
      return {
        slot,
        async [Symbol.asyncDispose]() {
          // It may be what filled the disk.
          if (await isFull(scratch)) return removeTree(slot.home);
          idle.push(slot);
          for (const { home } of idle.splice(0, Math.max(0, idle.length - MOST_IDLE))) await removeTree(home);
        },
      };
    },
  };
}
