// A checkout holds files as they are stored. pawl runs no smudge filter, since what one decrypts is not for agents.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Notice } from '../../domain/events.ts';
import { count, firstLine } from '../../domain/text.ts';
import { within } from '../confinement/paths.ts';
import type { RunCommits, RunConfig, RunSandbox } from '../runs/run.ts';
import { isPlainFile, listChanges, type PathChange, setEntries } from './changes.ts';
import { type Git, gitIn, gitInBare } from './git.ts';
import { inProject } from './repository.ts';
import { type GitView, writeGitDir } from './view.ts';

const FILTER_MS = 60_000;

const readable = (path: string) => Buffer.from(path, 'latin1').toString();

/** A git with the user's attributes, and an index of its own. */
async function openGit({ mirror, start }: RunCommits, view: GitView) {
  const { path, ...disposal } = mirror.scratchFile();
  await writeGitDir(path, { view, commit: start, objects: [] });
  return { ...disposal, git: gitInBare(path).with({ GIT_OBJECT_DIRECTORY: join(mirror.dir, 'objects') }) };
}

/** Each of these paths that one of the user's filters applies to, by the attributes of `tree`. Paths are Latin-1. */
async function filtersOf(git: Git, view: GitView, tree: string, paths: string[]) {
  await git.text(['read-tree', tree]);
  const input = Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
  const output = await git.bytes(['check-attr', '--cached', '-z', '--stdin', 'filter'], { input });
  return [...output.toString('latin1').matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)]
    .map(([, path = '', name = '']) => [path, readable(name)] as const)
    .filter(([, name]) => Object.hasOwn(view.filters, name));
}

/** Names the files of the start that the user sees otherwise than a checkout has them. */
export async function unfilteredFiles(run: RunConfig & RunCommits, view: GitView): Promise<Notice[]> {
  if (Object.keys(view.filters).length === 0) return [];
  await run.mirror.ensure(run.start);
  await using own = await openGit(run, view);
  const listing = await own.git.bytes(['ls-tree', '-r', '-z', '--name-only', run.start]);
  const found = (await filtersOf(own.git, view, run.start, listing.toString('latin1').split('\0').slice(0, -1)))
    .map(([path, name]) => ({ path: inProject(run.repository.subdir, readable(path)), name }))
    .filter(({ path }) => !path.startsWith('../') && !run.config.copy.some((copied) => within(path, copied)))
    .filter(({ name }) => view.filters[name] !== 'clean');
  return [...Map.groupBy(found, ({ name }) => name)].map(([name, files]) => ({
    code: 'notice',
    message: `The git filter "${name}" applies to ${count(files.length, 'file')}, such as ${files[0]?.path}. pawl does not run it on checkouts, so steps see such files as they are stored. If the build needs them as you see them, list them under \`copy\` in pawl.yaml.`,
  }));
}

type Cleaned = { status: 'cleaned'; id: string } | { status: 'refused'; why: string };

/** What the user's git would store of a file. The filter runs as it does for them: in their repository, unconfined. */
async function clean(run: RunCommits, view: GitView, name: string, { path, after }: PathChange): Promise<Cleaned> {
  const { root } = run.repository;
  // To store it as written would leak it, and to store it filtered would keep other bytes than were built and judged.
  const encoded = {
    status: 'refused',
    why: 'so git would store other bytes than pawl can build, judge and show. Make that part of the change yourself',
  } as const;
  if (view.filters[name] === 'process') return encoded;
  const command = existsSync(join(root, '.git')) && (await gitIn(root).ask(['config', `filter.${name}.clean`]));
  if (!command) return { status: 'refused', why: 'which this worker cannot run, since it lacks the repository' };
  const script = command.replace(/%[%f]/g, (mark) => (mark === '%f' ? '"$1"' : '%'));
  const written = await run.mirror.git.bytes(['cat-file', 'blob', after.id]);
  const { failed, stdout, stderr } = await execa('/bin/sh', ['-c', script, 'sh', readable(path)], {
    cwd: root,
    input: written,
    encoding: 'buffer',
    stripFinalNewline: false,
    timeout: FILTER_MS,
    killDescendants: true,
    reject: false,
  });
  if (failed) return { status: 'refused', why: `which failed on it (${firstLine(Buffer.from(stderr).toString())})` };
  if (written.equals(stdout)) return { status: 'cleaned', id: after.id };
  // Only without a smudge filter is the stored form also the one that the user would get and build.
  if (view.filters[name] !== 'clean') return encoded;
  return { status: 'cleaned', id: await run.mirror.git.text(['hash-object', '-w', '--stdin'], { input: stdout }) };
}

/** `tree` with each file that differs from `base` as the user's filters would store it; or why that cannot be had. */
export async function applyFilters(
  run: RunConfig & RunCommits & RunSandbox,
  base: string,
  tree: string,
): Promise<{ tree: string; refusal?: string }> {
  const view = await run.gitView();
  if (Object.keys(view.filters).length === 0) return { tree };
  const changes = await listChanges(run.mirror.git, ['diff-tree', base, tree], 'latin1');
  // The scope guard turns it down as it is.
  if (changes.length > run.config.scope.maxFiles) return { tree };
  const written = changes.filter(({ after }) => isPlainFile(after));
  const paths = written.map(({ path }) => path);
  await using own = await openGit(run, view);
  // A change to the attributes takes no file out from under its filter.
  const earlier = changes.some(({ path }) => path.endsWith('.gitattributes'))
    ? await filtersOf(own.git, view, base, paths)
    : [];
  const filters = new Map([...(await filtersOf(own.git, view, tree, paths)), ...earlier]);
  if (filters.size === 0) return { tree };

  for (const change of written) {
    const { path, after } = change;
    const name = filters.get(path);
    if (name === undefined) continue;
    const result = await clean(run, view, name, change);
    const shown = JSON.stringify(inProject(run.repository.subdir, readable(path)));
    if (result.status === 'refused')
      return { tree, refusal: run.confinement.mask(`${shown} goes through the git filter "${name}", ${result.why}.`) };
    await setEntries(own.git, [{ path, mode: after.mode, id: result.id }]);
  }
  return { tree: await own.git.text(['write-tree']) };
}
