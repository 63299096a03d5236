import { join, posix } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import type { Checkout, Confinement } from '../confinement/types.ts';
import { fetchHistory } from '../git/history.ts';
import type { Mirror } from '../git/mirror.ts';
import type { GitView } from '../git/view.ts';
import type { Machine } from '../locks.ts';
import type { RunContext } from '../runs/context.ts';
import type { Store } from '../store/store.ts';
import { type Copied, removeInside } from './copied.ts';
import type { Pool, Slot } from './pool.ts';

/** What the checkouts of one run are made with. */
export interface Dependencies {
  context: RunContext;
  mirror: Mirror;
  confinement: Confinement;
  machine: Machine;
  pool: Pool;
  store: Store;
  cacheDir: string;
  copied: Copied;
  gitView(): Promise<GitView>;
}

export type Slots = ReturnType<typeof slotsOf>;

/** What one run does to a slot of the pool, whatever that held before. */
export function slotsOf({ context: { id, repository }, mirror, store, copied, gitView }: Dependencies) {
  const fromRoot = (path: string) => posix.join(repository.subdir, path);
  return {
    fromRoot,

    checkoutOf: (slot: Slot, commit: string, downloads?: string): Checkout => ({
      commit,
      root: slot.root,
      dir: join(slot.root, repository.subdir),
      readable: slot.readable,
      downloads,
    }),

    /** Makes it a clean checkout of `commit`, but for the `spared` paths. */
    async reset(slot: Slot, commit: string, spared: string[] = []) {
      slot.contents = undefined;
      slot.installed = undefined;
      // The next holder may be an agent, and git would leave what is in a submodule's folder.
      for (const path of slot.copied.splice(0))
        await removeInside(slot.root, join(slot.root, path)).catch((error) => {
          // A link that leads out is the last holder's doing, and goes with the reset.
          if (!(error instanceof PawlError)) throw error;
        });
      // A commit under review comes without its parents, and the history need not have them.
      const continues = commit === repository.head || !(await mirror.isRootless(commit));
      const history = continues ? (dir: string) => fetchHistory(store, id, dir) : undefined;
      await slot.reset({ commit, view: await gitView(), fetchHistory: history }, spared);
    },

    /** Brings in these paths of `copy`, until the next reset. */
    async bring(slot: Slot, paths: string[], checkout: Checkout) {
      slot.copied.push(...paths.map(fromRoot));
      await copied.bring(paths, checkout);
    },
  };
}
