import { existsSync } from 'node:fs';
import { glob, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { RunRecord } from '../domain/record.ts';
import { COPIED, forgetCopied } from '../platform/checkouts/copied.ts';
import { claimScratch } from '../platform/checkouts/scratch.ts';
import { removeTree, unlessMissing } from '../platform/files.ts';
import { gitInBare } from '../platform/git/git.ts';
import { lockMirror, mirrorPlaces, readHeader } from '../platform/git/mirror.ts';
import { contextKey, type RunContext, repositoryKey } from '../platform/runs/context.ts';
import { type OnDamage, readAll, readRecord, readSound, recordKeys } from '../platform/runs/records.ts';
import { announceSweep } from '../platform/runs/sweeps.ts';
import { PARTIAL } from '../platform/store/folder.ts';
import type { Store } from '../platform/store/store.ts';
import { commitsOf, disposableRuns, isAtWork, unclaimedRuns } from './garbage.ts';

/** Each run's files are themselves read or removed many at a time. */
const RUNS_AT_ONCE = 8;
/** How many bundles go between two looks for new runs. */
const REMOVALS_AT_ONCE = 32;
/** No write takes this long. */
const ABANDONED_MS = 3_600_000;
/** Marks a run that is being removed, and goes last. What a killed `gc` leaves of a journal may read as work under way. */
const DOOMED = 'doomed';

interface Collection {
  home: string;
  store: Store;
  /** Only what has not been used since this time goes. */
  before: number;
  dryRun: boolean;
  onDamage?: OnDamage;
}

/** A run that is just beginning may lack its record or its context. */
interface Known {
  id: string;
  record?: RunRecord;
  context?: RunContext;
  isDoomed?: boolean;
  /** Its record may not name all the commits that it needs. */
  isDamaged?: boolean;
}

const isBusy = ({ record }: Known) => !record || isAtWork(record);

const namesIn = async (dir: string) => (await unlessMissing(readdir(dir))) ?? [];

const isOlder = async (path: string, time: number) => ((await unlessMissing(stat(path)))?.mtimeMs ?? Infinity) < time;

async function survey(store: Store, onDamage: OnDamage): Promise<Known[]> {
  const found = await pLimit(RUNS_AT_ONCE).map(await store.list('runs'), async (id): Promise<Known> => {
    let isDamaged = false;
    const note: OnDamage = (damage) => {
      isDamaged = true;
      onDamage(damage);
    };
    if ((await store.get(`runs/${id}/${DOOMED}`)) && !(await store.get(recordKeys(id).status)))
      return { id, isDoomed: true };
    const record = await readRecord(store, id, undefined, note);
    return { id, record, context: await readSound(store, contextKey(id), 'context', note), isDamaged };
  });
  return found.filter(({ record, context, isDoomed, isDamaged }) => record || context || isDoomed || isDamaged);
}

async function removeRun(store: Store, id: string) {
  // A store that is too full for the mark needs this removal most.
  await store.put(`runs/${id}/${DOOMED}`, '').catch(() => {});
  await store.remove(recordKeys(id).status);
  for (const name of await store.list(`runs/${id}`)) if (name !== DOOMED) await store.remove(`runs/${id}/${name}`);
  await store.remove(`runs/${id}`);
}

/** Drops the refs that the store has nothing for, whichever machine's `gc` removed that, and then their objects. */
async function pruneMirror(dir: string, kept: Record<string, Set<string>>) {
  const stale: string[] = [];
  for (const [folder, names] of Object.entries(kept))
    for (const name of await namesIn(join(dir, folder))) if (!names.has(name)) stale.push(join(dir, folder, name));
  if (stale.length === 0) return;
  // No other git is at work here, so any lock is that of a killed one.
  for await (const lock of glob('**/*.lock', { cwd: dir })) stale.push(join(dir, lock));
  for (const path of stale) await rm(path, { force: true });
  await gitInBare(dir).text(['gc', '--quiet', '--force', '--prune=1.hour.ago']);
}

/**
 * Frees the space of what has ended, in the store and in this state folder. Resolves to the names of all that went, by
 * kind, and of the approved runs that stay because they are `unclaimed`.
 */
export async function collectGarbage({ home, store, before, dryRun, onDamage = () => {} }: Collection) {
  const removed = {
    runs: [] as string[],
    commits: [] as string[],
    copies: [] as string[],
    leftovers: [] as string[],
    mirrors: [] as string[],
    dependencies: [] as string[],
    demos: [] as string[],
  };
  async function remove(kind: keyof typeof removed, name: string, action: () => Promise<unknown>) {
    removed[kind].push(name);
    if (!dryRun) await action();
  }
  // A folder is moved here first, so that nobody finds half of one.
  await using trash = await claimScratch(home);
  const discard = (dir: string) => rename(dir, join(trash.dir, crypto.randomUUID()));

  // Listed before the runs are, so that each one's run is among those.
  const copies = await store.list(COPIED);
  const all = await survey(store, onDamage);
  const records = all.flatMap(({ record }) => record ?? []);
  const disposable = disposableRuns(records, before);
  for (const { id, isDoomed } of all) if (isDoomed) disposable.add(id);
  const kept = all.filter(({ id }) => !disposable.has(id));
  await pLimit(RUNS_AT_ONCE).map(disposable, (id) => remove('runs', id, () => removeRun(store, id)));

  // A run that was terminated from outside never came to remove its own.
  const building = new Set(kept.filter(isBusy).map(({ id }) => id));
  for (const id of copies) if (!building.has(id)) await remove('copies', id, () => forgetCopied(store, id));

  const placed = new Set(all.filter(({ context }) => context).map(({ id }) => id));
  /** A run whose context is damaged counts as one too, since nothing says which repository is its own. */
  async function hasNewRuns() {
    const others = (await store.list('runs')).filter((id) => !placed.has(id));
    return (await readAll(others, (id) => store.get(contextKey(id)))).length > 0;
  }

  async function sweepRepository(name: string) {
    // `publish` keeps a clone of the forge beside the repository's mirror.
    const key = name.replace(/\.forge$/, '');
    const runs = all.filter(({ context }) => context && repositoryKey(context.repository.root) === key);
    const users = runs.filter(({ id }) => !disposable.has(id));
    // What is under way has commits that are on no record yet.
    if (users.some((run) => isBusy(run) || run.isDamaged)) return;
    const { dir, prefix } = mirrorPlaces(home, name);
    const bundleOf = (commit: string) => `${prefix}/${commit}.bundle`;
    using _lock = await lockMirror(dir);
    await using _notice = dryRun ? undefined : await announceSweep(store);

    const stored = (await store.list(prefix)).map((file) => file.replace('.bundle', ''));
    // A draft that was rebased or cut short is on no record either, and is not old for that.
    const isUnchanged = users.length > 0 && users.length === runs.length;
    const needed = new Set(isUnchanged ? stored : users.flatMap(({ record }) => (record ? commitsOf(record) : [])));
    // A run may start on what an earlier one made, and that bundle is of no use without those below it.
    if (!isUnchanged)
      for (const commit of needed) needed.add((await readHeader(store, bundleOf(commit)))?.parent ?? commit);
    const unneeded = stored.filter((commit) => !needed.has(commit));
    while (unneeded.length > 0) {
      if (await hasNewRuns()) return;
      const batch = unneeded.splice(0, REMOVALS_AT_ONCE);
      await Promise.all(batch.map((commit) => remove('commits', commit, () => store.remove(bundleOf(commit)))));
    }

    if (!existsSync(dir) || (await hasNewRuns())) return;
    if (users.length === 0) await remove('mirrors', name, () => discard(dir));
    else if (!dryRun && name === key)
      await pruneMirror(dir, { 'refs/commits': needed, 'refs/heads/pawl': new Set(users.map(({ id }) => id)) });
  }
  const mirrors = (await namesIn(join(home, 'mirrors'))).flatMap((name) => /^(.*)\.git$/.exec(name)?.[1] ?? []);
  for (const name of new Set([...(await store.list('repositories')), ...mirrors])) await sweepRepository(name);

  // No record names the dependencies that it uses, so they go only while nothing is at work.
  const caches = join(home, 'dependencies');
  for (const key of (await namesIn(caches)).filter((name) => !name.endsWith('.lock') && name !== PARTIAL)) {
    if (building.size > 0 || (await hasNewRuns())) break;
    if (await isOlder(join(caches, key), before)) await remove('dependencies', key, () => discard(join(caches, key)));
  }

  for (const name of await namesIn(join(home, 'demos'))) {
    const dir = join(home, 'demos', name);
    const isUsed = kept.some(({ context }) => context?.repository.root.endsWith(join('demos', name)));
    if (!isUsed && (await isOlder(dir, before))) await remove('demos', name, () => removeTree(dir));
  }

  for (const name of store.folder ? await namesIn(store.locate(PARTIAL)) : []) {
    const key = `${PARTIAL}/${name}`;
    if (await isOlder(store.locate(key), Date.now() - ABANDONED_MS))
      await remove('leftovers', name, () => store.remove(key));
  }
  return { ...removed, unclaimed: unclaimedRuns(records) };
}
