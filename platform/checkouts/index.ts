import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { PawlError } from '../../domain/reasons.ts';
import { inProject } from '../git/repository.ts';
import { hiddenMatcher } from '../protected.ts';
import { once } from '../store/store.ts';
import { removeInside } from './copied.ts';
import { hideFiles, restoreFiles } from './hidden.ts';
import type { Install } from './install-cache.ts';
import { createInstaller } from './installer.ts';
import { type Contents, holds, type Slot } from './pool.ts';
import { stampAt } from './scratch.ts';
import { type Dependencies, slotsOf } from './slots.ts';
import { runStep } from './step.ts';

interface Order {
  commit: string;
  wanted?: Contents;
  obtain(slot: Slot): Promise<Install> | undefined;
  prepare(slot: Slot, install?: Install): Promise<void>;
}

const isFailedStep = (error: unknown) => error instanceof PawlError && error.code === 'check-failed';

/** How one run gets a commit checked out, installed and built. */
export function createCheckouts(dependencies: Dependencies) {
  const { context, mirror, confinement, machine, pool, store } = dependencies;
  const { id: run, config, repository } = context;
  const { head } = repository;
  const tools = { id: run, config, confinement, machine, store };
  const slots = slotsOf(dependencies);
  const installer = config.setup ? createInstaller(dependencies, slots, config.setup) : undefined;
  const served = config.fitness.lighthouse?.serve;
  /** What the latest draft was made on, and so what candidates will be measured against. */
  let latestBase = head;

  /** A slot that `prepare` has worked on, with the install that `obtain` gave, which lasts as long as the lease. */
  async function lease({ commit, wanted, obtain, prepare }: Order) {
    await mirror.ensure(head, commit);
    // A measurement has two sides, and another candidate may be under way beside it.
    const request = { mirror, run, wanted, needed: [head, latestBase], least: config.parallel > 1 ? 3 : 2 };
    await using stack = new AsyncDisposableStack();
    let install: Install | undefined;
    const { slot } = stack.use(
      await pool.lease(request, async (own) => {
        install = stack.use(await obtain(own));
        await prepare(own, install);
      }),
    );
    const resources = stack.move();
    const checkout = slots.checkoutOf(slot, commit, install?.downloads);
    return { slot, install, checkout: { ...checkout, [Symbol.asyncDispose]: () => resources.disposeAsync() } };
  }

  const resetWith = (
    slot: Slot,
    commit: string,
    install: Install | undefined,
    use: 'draft' | 'build',
    signal?: AbortSignal,
  ) => (installer && install ? installer.resetWith(slot, commit, install, use, signal) : slots.reset(slot, commit));

  async function buildIn(
    slot: Slot,
    commit: string,
    install: Install | undefined,
    without: string[],
    signal?: AbortSignal,
  ) {
    await resetWith(slot, commit, install, 'build', signal);
    const checkout = slots.checkoutOf(slot, commit, install?.downloads);
    for (const path of without) await removeInside(slot.root, join(slot.root, path));
    await slots.bring(slot, config.copy, checkout);
    if (config.build) await runStep(tools, 'build', config.build, checkout, signal);
  }

  /**
   * The committed files of the served folder that the build makes. They are removed before each build, so that neither
   * stale output nor an edit to it is measured. To find them, the start is built once without any of them.
   */
  function generatedFiles(slot: Slot, signal?: AbortSignal): Promise<string[]> {
    return once(store, `runs/${run}/generated.json`, async () => {
      if (!config.build || served === undefined || served === '.') return [];
      const list = ['ls-tree', '-r', '-z', '--name-only', head, '--', slots.fromRoot(served)];
      const committed = await mirror.git.fields(list);
      if (committed.length === 0) return [];
      using install = await installer?.obtain(slot, head, signal);
      // A build that fails without them reads them as sources; what it had made by then still counts.
      await buildIn(slot, head, install, committed, signal).catch((error) => {
        if (!(error instanceof PawlError)) throw error;
      });
      return committed.filter((path) => existsSync(join(slot.root, path)));
    });
  }

  /** A slot with these contents: one that still has them, or else one that `make` has put them into. */
  async function leaseContents(wanted: Contents, make: Order['prepare'], signal?: AbortSignal) {
    const { commit } = wanted;
    const { checkout } = await lease({
      commit,
      wanted,
      obtain: (slot) => installer?.obtain(slot, commit, signal),
      async prepare(slot, install) {
        const stamp = stampAt(join(slot.home, 'built'));
        // What a check, a server or a benchmark wrote would favour or burden this side alone, so that means a new build.
        if (holds(slot, wanted) && (await stamp.changed(slot.root, [''], ['.git']))?.length === 0) return;
        await make(slot, install);
        await stamp.set();
        slot.contents = wanted;
      },
    });
    return checkout;
  }

  const hides = Boolean(config.fitness.command?.holdout?.hide.length);
  const isOfHoldout = hiddenMatcher(config);
  const isHidden = (path: string) => isOfHoldout(inProject(repository.subdir, path));
  const forAgents = hides ? { readable: [] } : {};

  async function resetForAgents(slot: Slot, commit: string, install?: Install, signal?: AbortSignal) {
    await resetWith(slot, commit, install, 'draft', signal);
    if (hides) await hideFiles(slot, isHidden);
  }

  const inTurn = pLimit(1);
  let shared: { checkout: Awaited<ReturnType<typeof leaseContents>>; holders: number } | undefined;

  return {
    async checkout(commit: string, signal?: AbortSignal) {
      latestBase = commit;
      const { slot, install, checkout } = await lease({
        commit,
        obtain: (own) =>
          installer?.obtain(own, commit, signal).catch((error) => {
            if (commit === head || !isFailedStep(error)) throw error;
            // An agent that is to repair what makes `setup` fail needs a checkout too.
            return installer.obtain(own, head, signal);
          }),
        prepare: (own, obtained) => resetForAgents(own, commit, obtained, signal),
      });
      const made = install?.output.paths ?? [];
      async function capture() {
        const tree = await slot.capture(commit, [...config.copy.map(slots.fromRoot), ...made]);
        return hides ? restoreFiles(mirror, commit, tree, isHidden) : tree;
      }
      return { ...checkout, ...forAgents, capture };
    },

    startCheckout: (signal?: AbortSignal) =>
      inTurn(async () => {
        const make = (slot: Slot, install?: Install) => resetForAgents(slot, head, install, signal);
        shared ??= { checkout: await leaseContents({ run, commit: head, isBuilt: false }, make, signal), holders: 0 };
        const own = shared;
        own.holders++;
        return {
          ...own.checkout,
          ...forAgents,
          async [Symbol.asyncDispose]() {
            if (--own.holders > 0) return;
            shared = undefined;
            await own.checkout[Symbol.asyncDispose]();
          },
        };
      }),

    build(commit: string, signal?: AbortSignal) {
      const make = async (slot: Slot, install?: Install) =>
        buildIn(slot, commit, install, await generatedFiles(slot, signal), signal);
      return leaseContents({ run, commit, isBuilt: true }, make, signal);
    },
  };
}
