import { join, posix } from 'node:path';
import { machineLockDir } from '../../config/home.ts';
import type { Config } from '../../config/schema.ts';
import { PawlError } from '../../domain/reasons.ts';
import { openCopied } from '../checkouts/copied.ts';
import { createCheckouts } from '../checkouts/index.ts';
import { createPool } from '../checkouts/pool.ts';
import { claimScratch } from '../checkouts/scratch.ts';
import { createConfinement } from '../confinement/index.ts';
import { mirrorPlaces, openMirror } from '../git/mirror.ts';
import { inProject } from '../git/repository.ts';
import { type GitView, PLAIN_VIEW, viewKey } from '../git/view.ts';
import { checkedLockDir, machineLocks } from '../locks.ts';
import { storeKeyVariables } from '../store/settings.ts';
import { getJson, type Store } from '../store/store.ts';
import { readContext, repositoryKey } from './context.ts';
import type { Run, Services } from './run.ts';

const RUNS_KEPT_OPEN = 100;
/** After `gc`, an id may name a new run as soon as Temporal has forgotten it, which takes an hour at least. */
const LONGEST_IDLE_MS = 600_000;

/** Several keys of the config hand a variable on, by its name. Whoever has the store's keys can forge any verdict. */
function refuseStoreKeys(config: Config) {
  const named = storeKeyVariables().find((name) => JSON.stringify(config).includes(`"${name}"`));
  if (named)
    throw new PawlError(
      'bad-config',
      `The config names ${named}, which is a key of pawl's store and stays with pawl. Give the agent or step its own key, under another name.`,
    );
}

/** Everything that one worker's activities share. */
export async function createServices(home: string, store: Store): Promise<Services & AsyncDisposable> {
  const machine = machineLocks(checkedLockDir(machineLockDir()));
  const { dir: scratch, ...claim } = await claimScratch(home);
  const pool = createPool(scratch);
  const open = new Map<string, { run: Run; usedAt: number }>();

  async function loadRun(id: string): Promise<Run> {
    const context = await readContext(store, id);
    const { config, repository } = context;
    const name = repositoryKey(repository.root);
    refuseStoreKeys(config);
    const mirror = await openMirror({ ...mirrorPlaces(home, name), store, scratch }, repository.head);
    const copied = await openCopied(store, context);
    const confinement = createConfinement({
      config: config.confinement,
      hidden: [home, repository.root, store.folder ?? home],
      secrets: copied.secrets,
      settings: copied.settings,
      tempRoot: scratch,
    });
    const cacheDir = join(home, 'dependencies');
    // A run is open before its view is stored.
    let view: GitView | undefined;
    async function gitView() {
      view ??= await getJson<GitView>(store, viewKey(id));
      return view ?? PLAIN_VIEW;
    }
    return {
      ...context,
      ...createCheckouts({ context, mirror, confinement, machine, pool, store, cacheDir, copied, gitView }),
      gitView,
      start: repository.head,
      store,
      mirror,
      confinement,
      machine,
      scratch,
      key: (...parts) => ['runs', id, ...parts].join('/'),
      async changedPaths(from, to, line) {
        await mirror.ensure(from, to);
        const search = line ? ['--text', `-G${line}`] : [];
        const paths = await mirror.git.fields(['diff-tree', '-r', '-z', '--name-only', ...search, from, to]);
        return paths.map((path) => inProject(repository.subdir, path));
      },
      async readFile(commit, path) {
        await mirror.ensure(commit);
        return mirror.git.file(commit, posix.join(repository.subdir, path));
      },
    };
  }

  return {
    ...claim,
    store,
    async openRun(id) {
      const known = open.get(id);
      const run = known && Date.now() - known.usedAt < LONGEST_IDLE_MS ? known.run : await loadRun(id);
      open.delete(id);
      open.set(id, { run, usedAt: Date.now() });
      for (const oldest of [...open.keys()].slice(0, -RUNS_KEPT_OPEN)) open.delete(oldest);
      return run;
    },
  };
}
