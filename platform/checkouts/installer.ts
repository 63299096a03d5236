import { createHash } from 'node:crypto';
import { mkdir, readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { filesRunBy, withUsersScripts } from '../confinement/commands.ts';
import { variablesNamed } from '../confinement/environment.ts';
import { statOf, within } from '../confinement/paths.ts';
import { digestOfFile } from '../digest.ts';
import { listChanges } from '../git/changes.ts';
import { complaint } from '../git/failures.ts';
import { removeInside } from './copied.ts';
import { copyFiles, copyOutput, installStamp, keepOutput, mendOutput, relocate } from './dependencies.ts';
import { isAffected, observeSetup } from './inputs.ts';
import { type Install, installCache } from './install-cache.ts';
import type { Slot } from './pool.ts';
import type { Dependencies, Slots } from './slots.ts';
import { runStep } from './step.ts';

/** Gives each commit of a run what `setup` would make of it, and runs `setup` only where no earlier install is that. */
export function createInstaller(dependencies: Dependencies, slots: Slots, setup: string) {
  const { context, mirror, confinement, machine, cacheDir, copied, gitView, store } = dependencies;
  const { config, repository } = context;
  const { head, subdir } = repository;
  const tools = { id: context.id, config, confinement, machine, store };
  const cache = installCache(cacheDir);
  let key: string | undefined;

  async function digestOfCopiedFolders() {
    await using dir = mirror.scratchFile();
    await mkdir(dir.path);
    await copied.bring(await copied.folders(), { commit: head, root: dir.path, dir: dir.path, readable: [] });
    const digests = [];
    for (const entry of await readdir(dir.path, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      digests.push(`${relative(dir.path, path)} ${entry.isFile() ? await digestOfFile(path) : ''}`);
    }
    return digests.sort();
  }

  /** Names all that `setup` works from, but for the commit. */
  async function keyOfSurroundings() {
    const scripts = filesRunBy(withUsersScripts(setup)).map((path) => statOf(path)?.ctimeMs);
    const facts = [
      [mirror.dir, subdir, setup, scripts, config.confinement, (await gitView()).attributes],
      [process.platform, process.arch, process.versions.modules, variablesNamed(['PATH', ...config.confinement.env])],
      await digestOfCopiedFolders(),
    ];
    return createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 24);
  }

  /** A start never gets what a candidate's code installed. */
  async function shelfOf(commit: string) {
    key ??= await keyOfSurroundings();
    return `${key}-${commit === head ? 'start' : 'candidate'}`;
  }

  async function find(shelf: string, commit: string) {
    const history = (await gitView()).history?.id;
    return cache.find(shelf, async ({ inputs, output, ...made }) => {
      if (inputs.usesGit) return made.commit === commit && made.history === history;
      if (made.commit === commit) return true;
      // `gc` may have removed the commit that it was made on.
      const changes = await listChanges(mirror.git, ['diff-tree', '-t', made.commit, commit]).catch(complaint);
      return Array.isArray(changes) && !isAffected(inputs, output.paths, changes);
    });
  }

  /** `hosts` are all that it may reach. Only the start goes without. */
  async function install(slot: Slot, commit: string, hosts: string[] | undefined, signal?: AbortSignal) {
    return cache.add(await shelfOf(commit), async ({ id, files, downloads }) => {
      await slots.reset(slot, commit);
      const checkout = slots.checkoutOf(slot, commit, downloads);
      // It gets folders, such as submodules, but no single file: those hold secrets, and builders see what setup makes.
      const folders = await copied.folders();
      await slots.bring(slot, folders, checkout);
      let reached: string[] = [];
      const { inputs, written } = await observeSetup(slot, { command: setup, subdir }, async () => {
        reached = await runStep(tools, 'setup', setup, checkout, signal, hosts);
      });
      for (const path of slot.copied) await removeInside(slot.root, join(slot.root, path));
      const own = written.filter((path) => !slot.copied.some((folder) => within(path, folder)));
      using _busy = await machine.busy(signal);
      const output = await keepOutput(slot, files, own);
      await installStamp(slot).set();
      slot.installed = id;
      const secretFiles = (await copied.leakedInto(files)).filter((path) => !own.includes(path));
      // Every step reads the downloads, and `cargo login`, for one, writes there.
      for (const path of await copied.leakedInto(downloads, true)) await removeInside(downloads, join(downloads, path));
      return { commit, history: (await gitView()).history?.id, inputs, output, reached, secretFiles };
    });
  }

  async function ofStart(slot: Slot, signal?: AbortSignal) {
    const shelf = await shelfOf(head);
    const earlier = await find(shelf, head);
    if (earlier) return earlier;
    using _turn = await cache.turn(shelf, signal);
    return (await find(shelf, head)) ?? (await install(slot, head, undefined, signal));
  }

  return {
    /** The install for a commit. If there is none yet, `setup` runs in the slot. Throws `check-failed`. */
    async obtain(slot: Slot, commit: string, signal?: AbortSignal): Promise<Install> {
      if (commit === head) return ofStart(slot, signal);
      const shelves = [await shelfOf(head), await shelfOf(commit)] as const;
      const earlier = (await find(shelves[0], commit)) ?? (await find(shelves[1], commit));
      if (earlier) return earlier;
      // What most commits will share is installed from the user's code, never from a candidate's.
      using start = await ofStart(slot, signal);
      return (await find(shelves[0], commit)) ?? (await install(slot, commit, start.reached, signal));
    },

    /**
     * Resets the slot to a commit, with exactly this install. A draft goes without what `setup` wrote into committed
     * files, since that would pass for the agent's work.
     */
    async resetWith(
      slot: Slot,
      commit: string,
      { id, files, output, secretFiles }: Install,
      use: 'draft' | 'build',
      signal?: AbortSignal,
    ) {
      const isInstalled = slot.installed === id;
      await slots.reset(slot, commit, isInstalled ? output.paths : []);
      // A whole copy is heavy enough to disturb a measurement.
      using _busy = isInstalled ? undefined : await machine.busy(signal);
      await (isInstalled ? mendOutput : copyOutput)(slot, files, output);
      if (use === 'build') await copyFiles(files, slot.root, [...output.written, ...secretFiles]);
      else for (const path of secretFiles) await removeInside(slot.root, join(slot.root, path));
      await relocate(slot, output);
      await installStamp(slot).set();
      slot.installed = id;
    },
  };
}
