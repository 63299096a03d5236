import { existsSync } from 'node:fs';
import { readdir, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunRecord } from '../../domain/record.ts';
import { claimScratch, removeTree } from '../checkouts/scratch.ts';
import { unlessMissing } from '../files.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../git/git.ts';
import { parentOf } from '../git/mirror.ts';
import { lock } from '../locks.ts';
import { getJson, type Store } from '../store/store.ts';
import { contextKey, type RunContext, repositoryKey } from './context.ts';
import { commitsOf, disposableRuns, isAtWork } from './garbage.ts';
import { readRecord, recordKeys } from './records.ts';

interface Collection {
  home: string;
  store: Store;
  /** Only what has not been used since this time goes. */
  before: number;
  dryRun: boolean;
}

/** A run that is just beginning has a folder and no record yet. */
interface Known {
  id: string;
  record?: RunRecord;
  context?: RunContext;
}

const isBusy = ({ record }: Known) => !record || isAtWork(record);

const namesIn = async (dir: string) => (await unlessMissing(readdir(dir))) ?? [];

async function survey(store: Store): Promise<Known[]> {
  const known: Known[] = [];
  for (const id of await store.list('runs'))
    known.push({ id, record: await readRecord(store, id), context: await getJson(store, contextKey(id)) });
  return known.filter(({ record, context }) => record ?? context);
}

/** Frees the space of what has ended. Resolves to the names of all that went, by kind. */
export async function collectGarbage({ home, store, before, dryRun }: Collection) {
  const removed = {
    runs: [] as string[],
    commits: [] as string[],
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
  const isOld = async (path: string) => ((await unlessMissing(stat(path)))?.mtimeMs ?? Infinity) < before;

  const ids = new Set(await store.list('runs'));
  const all = await survey(store);
  const hasNewRuns = async () => (await store.list('runs')).some((id) => !ids.has(id));
  const disposable = disposableRuns(
    all.flatMap(({ record }) => record ?? []),
    before,
  );
  const kept = all.filter(({ id }) => !disposable.has(id));
  for (const id of disposable)
    await remove('runs', id, async () => {
      await store.remove(recordKeys(id).status);
      await store.remove(`runs/${id}`);
    });

  async function sweepRepository(name: string) {
    // `publish` keeps a clone of the forge beside the repository's mirror.
    const key = name.replace(/\.forge$/, '');
    const runs = all.filter(({ context }) => context && repositoryKey(context.repository.root) === key);
    const users = runs.filter(({ id }) => !disposable.has(id));
    // A draft that was rebased or cut short is on no record either, and is not old for that.
    if (users.length > 0 && users.length === runs.length) return;
    const [prefix, mirror] = [`repositories/${name}/commits`, join(home, 'mirrors', `${name}.git`)];
    // A run takes this lock before it relies on a stored commit, and has its folder by then.
    using _lock = await lock(`${mirror}.lock`, 'exclusive');
    // What is under way has commits that are on no record yet.
    if (users.some(isBusy) || (await hasNewRuns())) return;
    const needed = new Set(users.flatMap(({ record }) => (record ? commitsOf(record) : [])));
    // A run may start on what an earlier one made, and that bundle is of no use without those below it.
    for (const commit of needed) needed.add((await parentOf(store, `${prefix}/${commit}.bundle`)) ?? commit);
    const commits = (await store.list(prefix))
      .map((file) => file.replace('.bundle', ''))
      .filter((id) => !needed.has(id));
    for (const commit of commits) await remove('commits', commit, () => store.remove(`${prefix}/${commit}.bundle`));
    if (!existsSync(mirror)) return;
    if (users.length === 0) return await remove('mirrors', name, () => discard(mirror));
    if (dryRun || commits.length === 0) return;
    const git = gitIn(mirror, { ...WITHOUT_USER_CONFIG, GIT_DIR: mirror });
    const refs = [
      ...commits.map((id) => `refs/commits/${id}`),
      ...[...disposable].map((id) => `refs/heads/pawl/${id}`),
    ];
    await git.text(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
    await git.text(['gc', '--quiet', '--prune=1.hour.ago']);
  }
  const mirrors = (await namesIn(join(home, 'mirrors'))).flatMap((name) => /^(.*)\.git$/.exec(name)?.[1] ?? []);
  for (const name of new Set([...(await store.list('repositories')), ...mirrors])) await sweepRepository(name);

  // No record names the dependencies that it uses, so they go only while nothing is at work.
  const caches = join(home, 'dependencies');
  for (const key of (await namesIn(caches)).filter((name) => !name.endsWith('.lock'))) {
    if (kept.some(isBusy) || (await hasNewRuns())) break;
    if (await isOld(join(caches, key))) await remove('dependencies', key, () => discard(join(caches, key)));
  }

  for (const name of await namesIn(join(home, 'demos'))) {
    const dir = join(home, 'demos', name);
    const isUsed = kept.some(({ context }) => context?.repository.root.endsWith(join('demos', name)));
    if (!isUsed && (await isOld(dir))) await remove('demos', name, () => removeTree(dir));
  }
  return removed;
}
