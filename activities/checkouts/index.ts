import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import type { Checkout, Confinement } from '../confinement/types.ts';
import { scriptsRunBy } from '../gates/scripts.ts';
import type { Mirror } from '../git/mirror.ts';
import type { Machine } from '../run.ts';
import type { RunContext } from '../runs/context.ts';
import { once, type Store } from '../store/store.ts';
import { type Copied, removeInside } from './copied.ts';
import { dependencyCache, dependencyKey } from './dependencies.ts';
import type { Pool, Slot } from './pool.ts';
import { stampAt } from './scratch.ts';
import { runStep } from './step.ts';

interface Dependencies {
  context: RunContext;
  mirror: Mirror;
  confinement: Confinement;
  machine: Machine;
  pool: Pool;
  store: Store;
  cacheDir: string;
  copied: Copied;
}

/** How one run gets a commit checked out, installed and built. */
export function createCheckouts(dependencies: Dependencies) {
  const { context, mirror, confinement, machine, pool, store, cacheDir, copied } = dependencies;
  const { config, repository } = context;
  const tools = { config, confinement, machine };
  const cache = dependencyCache(cacheDir, machine);
  const fromRoot = (path: string) => posix.join(repository.subdir, path);
  const served = config.fitness.lighthouse?.serve;

  const checkoutOf = (slot: Slot, commit: string): Checkout => ({
    commit,
    root: slot.root,
    dir: join(slot.root, repository.subdir),
    readable: [join(mirror.dir, 'objects')],
    downloads: slot.dependencies?.downloads,
  });

  /** A clean checkout with its dependencies. */
  async function prepare(slot: Slot, commit: string, signal?: AbortSignal) {
    const { setup } = config;
    slot.built = undefined;
    await mirror.ensure(repository.head, commit);
    if (!setup) {
      slot.dependencies = undefined;
      return slot.reset(commit);
    }
    const scripts = scriptsRunBy([setup], {}).map(fromRoot);
    const keyOf = (of: string) => dependencyKey(mirror, of, [repository.head, repository.subdir, setup], scripts);
    const key = await keyOf(commit);
    const install = async () => {
      // What other commits will share is installed from the user's code, never from a candidate's.
      const source = key === (await keyOf(repository.head)) ? repository.head : commit;
      await slot.reset(source);
      // It gets folders, such as submodules, but no single file: those hold secrets, and builders see what setup makes.
      const folders = await copied.folders();
      await copied.bring(folders, checkoutOf(slot, source));
      await runStep(tools, 'setup', setup, checkoutOf(slot, source), signal);
      for (const path of folders) await removeInside(slot.root, join(slot.root, fromRoot(path)));
      const output = config.build && served !== undefined ? fromRoot(served) : undefined;
      return (await slot.untracked()).filter((path) => path !== output);
    };
    await cache.fill(key, slot, install, signal);
    await cache.resetWith(key, slot, commit, signal);
  }

  async function buildIn(slot: Slot, commit: string, without: string[], signal?: AbortSignal) {
    await prepare(slot, commit, signal);
    const checkout = checkoutOf(slot, commit);
    for (const path of without) await removeInside(slot.root, join(slot.root, path));
    await copied.bring(config.copy, checkout);
    if (config.build) await runStep(tools, 'build', config.build, checkout, signal);
  }

  /**
   * The committed files of the served folder that the build makes. They are removed before each build, so that neither
   * stale output nor an edit to it is measured. To find them, the start is built once without any of them.
   */
  function generatedFiles(slot: Slot, signal?: AbortSignal): Promise<string[]> {
    return once(store, `runs/${context.id}/generated.json`, async () => {
      if (!config.build || served === undefined || served === '.') return [];
      await mirror.ensure(repository.head);
      const list = ['ls-tree', '-r', '-z', '--name-only', repository.head, '--', fromRoot(served)];
      const committed = await mirror.git.fields(list);
      if (committed.length === 0) return [];
      // A build that fails without them reads them as sources; what it had made by then still counts.
      await buildIn(slot, repository.head, committed, signal).catch((error) => {
        if (!(error instanceof PawlError)) throw error;
      });
      return committed.filter((path) => existsSync(join(slot.root, path)));
    });
  }

  function leaseBuild(commit: string, signal?: AbortSignal) {
    const build = `${context.id} ${commit}`;
    return pool.lease({ mirror, purpose: 'build', build }, async (slot) => {
      const stamp = stampAt(join(slot.home, 'built'));
      // What a check, a server or a benchmark wrote would favour or burden this side alone, so that means a new build.
      if (slot.built === build && (await stamp.changed(slot.root, [''], ['.git']))?.length === 0) return;
      await buildIn(slot, commit, await generatedFiles(slot, signal), signal);
      await stamp.set();
      slot.built = build;
    });
  }

  return {
    async checkout(commit: string, signal?: AbortSignal) {
      const { slot, ...lease } = await pool.lease({ mirror, purpose: 'draft' }, (own) => prepare(own, commit, signal));
      return {
        ...checkoutOf(slot, commit),
        ...lease,
        capture: () => slot.capture([...config.copy.map(fromRoot), ...(slot.dependencies?.paths ?? [])]),
      };
    },

    async build(commit: string, signal?: AbortSignal) {
      const { slot, ...lease } = await leaseBuild(commit, signal);
      return { ...checkoutOf(slot, commit), ...lease };
    },
  };
}
