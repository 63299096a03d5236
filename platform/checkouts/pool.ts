import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isFull } from '../disk.ts';
import { removeTree } from '../files.ts';
import type { Mirror } from '../git/mirror.ts';
import { createWorktree, type Worktree } from './worktree.ts';

const MOST_IDLE = 16;
/** A repository on which no step has worked for this long keeps no work tree. */
const LONGEST_IDLE_MS = 600_000;

/** What a slot holds ready for a run: a finished build, or else a checkout that no step may write to. */
export interface Contents {
  run: string;
  commit: string;
  isBuilt: boolean;
}

export interface Slot extends Worktree {
  /** The folder of its mirror. */
  group: string;
  contents?: Contents;
  /** The install of `setup` that it holds. */
  installed?: string;
  /** The paths of `copy` that it holds. */
  copied: string[];
}

export interface Request {
  mirror: Mirror;
  run: string;
  wanted?: Contents;
  /** The commits whose builds the run will need again, the most needed last. */
  needed: string[];
  /** With fewer work trees than this, a new one is made rather than a build of the run given up. */
  least: number;
}

export type Pool = ReturnType<typeof createPool>;

export const holds = ({ contents }: Slot, wanted?: Contents) =>
  wanted !== undefined &&
  contents?.run === wanted.run &&
  contents.commit === wanted.commit &&
  contents.isBuilt === wanted.isBuilt;

/** Work trees are used again, because resetting one costs a tenth of making one, and each may take gigabytes. */
export function createPool(scratch: string) {
  /** The least recently used comes first. */
  let idle: Slot[] = [];
  const groups = new Map<string, { leased: number; expiry?: NodeJS.Timeout }>();

  function choose({ mirror, run, wanted, needed, least }: Request, leased: number): Slot | undefined {
    const own = idle.filter(({ group }) => group === mirror.dir);
    const cheap =
      own.find((slot) => holds(slot, wanted)) ??
      own.find(({ contents }) => !contents) ??
      own.find(({ contents }) => contents?.run !== run) ??
      own.find(({ contents }) => !contents?.isBuilt);
    if (cheap || own.length + leased < least) return cheap;
    // The build that was used last has had its verdict. An older one may still wait for its measurement.
    const need = ({ contents }: Slot) => needed.lastIndexOf(contents?.commit ?? '');
    return own.toReversed().sort((one, other) => need(one) - need(other))[0];
  }

  async function discard(slots: Slot[]) {
    idle = idle.filter((slot) => !slots.includes(slot));
    for (const { home } of slots) await removeTree(home);
  }

  /** Counts a lease of this group until it is disposed. */
  function enter(name: string): Disposable {
    const group = groups.get(name) ?? { leased: 0 };
    groups.set(name, group);
    clearTimeout(group.expiry);
    group.leased++;
    function expire() {
      groups.delete(name);
      // Nobody waits for this. What it leaves goes with the worker's scratch folder.
      discard(idle.filter((slot) => slot.group === name)).catch(() => {});
    }
    return {
      [Symbol.dispose]() {
        if (--group.leased === 0) group.expiry = setTimeout(expire, LONGEST_IDLE_MS).unref();
      },
    };
  }

  async function takeBack(slot: Slot) {
    // It may be what filled the disk.
    if (await isFull(scratch)) return discard([slot]);
    idle.push(slot);
    await discard(idle.slice(0, -MOST_IDLE));
  }

  return {
    /** Runs `prepare` on a slot, and lends it out. A slot whose preparation failed may be in any state, and goes. */
    async lease(request: Request, prepare: (slot: Slot) => Promise<void>): Promise<{ slot: Slot } & AsyncDisposable> {
      const { mirror } = request;
      const chosen = choose(request, groups.get(mirror.dir)?.leased ?? 0);
      idle = idle.filter((slot) => slot !== chosen);
      await using stack = new AsyncDisposableStack();
      stack.use(enter(mirror.dir));
      const slot = chosen ?? {
        ...(await createWorktree(mirror, join(scratch, randomUUID().slice(0, 8)))),
        group: mirror.dir,
        copied: [],
      };
      try {
        await prepare(slot);
      } catch (error) {
        await discard([slot]);
        throw error;
      }
      stack.defer(() => takeBack(slot));
      const lease = stack.move();
      return { slot, [Symbol.asyncDispose]: () => lease.disposeAsync() };
    },
  };
}
