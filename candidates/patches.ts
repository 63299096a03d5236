import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Change } from '../domain/candidate.ts';
import { PawlError, type Reason } from '../domain/reasons.ts';
import { tooLarge } from '../domain/scope.ts';
import { shortCommit, tail } from '../domain/text.ts';
import { unlessMissing } from '../platform/files.ts';
import { complaint } from '../platform/git/failures.ts';
import { patchOfRef } from '../platform/git/repository.ts';
import type { Run, RunCommits } from '../platform/runs/run.ts';
import { once } from '../platform/store/store.ts';
import { commitChange, type Draft, patchBetween } from './change.ts';

export type Applied = { change: Change } | { change?: undefined; reason: Reason };

interface Reading {
  patch: Buffer;
  /** The folder that the patch's paths start from, if not the top of the repository. */
  directory?: string;
}

/** The tree that the first reading that applies makes of `base`. No file is checked out. */
async function applyPatch(
  run: RunCommits,
  base: string,
  readings: Reading[],
): Promise<{ tree: string } | { error: string }> {
  await run.mirror.ensure(base);
  await using index = run.mirror.scratchFile();
  const git = run.mirror.git.with({ GIT_INDEX_FILE: index.path });
  const errors: string[] = [];
  for (const { patch, directory } of readings) {
    await git.text(['read-tree', base]);
    const args = [
      'apply',
      '--cached',
      '--3way',
      '--whitespace=nowarn',
      ...(directory ? [`--directory=${directory}`] : []),
    ];
    try {
      if (patch.length > 0) await git.text(args, { input: patch });
      return { tree: await git.text(['write-tree']) };
    } catch (error) {
      errors.push(complaint(error));
    }
  }
  return { error: tail(errors[0] ?? '', 1000) };
}

async function changeFrom(run: Run, draft: Omit<Draft, 'tree'>, readings: Reading[]): Promise<Applied> {
  const { base } = draft;
  const applied = await applyPatch(run, base, readings);
  if ('error' in applied)
    return { reason: { code: 'conflict', message: `It does not apply to ${shortCommit(base)}: ${applied.error}` } };
  const change = await commitChange(run, { ...draft, tree: applied.tree });
  return change ? { change } : { reason: { code: 'empty', message: `It changes nothing in ${shortCommit(base)}.` } };
}

/**
 * The ways to read a patch file. An editor may have added a BOM, or turned every line ending into CRLF, which shows
 * in the lines that belong to the patch itself. In a monorepo its paths may start from the project's folder.
 */
function readingsOf(file: Buffer, subdir: string): Reading[] {
  const text = file
    .toString('latin1')
    .replace(/^\xEF\xBB\xBF/, '')
    .replace(/[^\n]$/, '$&\n');
  const texts = /^(diff --git|@@) .*\r$/m.test(text) ? [text.replaceAll('\r\n', '\n'), text] : [text];
  return texts
    .map((version) => Buffer.from(version, 'latin1'))
    .flatMap((patch) => (subdir === '.' ? [{ patch }] : [{ patch }, { patch, directory: subdir }]));
}

/** Undefined if it is larger than `mostBytes`. */
async function readPatchFile(path: string, mostBytes: number): Promise<Buffer | undefined> {
  const found = await unlessMissing(stat(path));
  if (!found?.isFile()) throw new PawlError('bad-input', `There is no patch file at ${path}.`);
  if (found.size > mostBytes) return undefined;
  const file = await readFile(path);
  if (file.length > 0 && !['diff --git ', '\n+++ '].some((mark) => file.includes(mark)))
    throw new PawlError(
      'bad-input',
      `${path} is not a patch in UTF-8. Make one with \`git diff --binary --output=FILE\`.`,
    );
  return file;
}

async function importGiven(run: Run, given: { patch?: string; ref?: string }): Promise<Applied> {
  const { repository, start } = run;
  const { maxMegabytes } = run.config.scope;
  // A patch holds a binary file twice, old and new, in five bytes for four. Past this, none is worth reading.
  const mostBytes = 20e6 + 3e6 * maxMegabytes;
  const oversized = { reason: { code: 'scope', message: tooLarge(maxMegabytes) } } as const;
  const first = { candidate: 1, base: start };
  if (given.ref) {
    const { patch, summary } = await patchOfRef(repository, given.ref, mostBytes);
    return patch ? changeFrom(run, { ...first, summary, isFiltered: true }, [{ patch }]) : oversized;
  }
  const path = resolve(repository.project, given.patch ?? '');
  const file = await readPatchFile(path, mostBytes);
  const summary = `Apply ${basename(path)}`;
  return file ? changeFrom(run, { ...first, summary }, readingsOf(file, repository.subdir)) : oversized;
}

/** Makes a change of a patch file or a ref of the user's, on the starting commit. */
export const importChange = (run: Run, given: { patch?: string; ref?: string }): Promise<Applied> =>
  once(run.store, run.key('candidates', 1, 'import.json'), () => importGiven(run, given));

export const rebaseChange = (
  run: Run,
  { candidate, change, onto }: { candidate: number; change: Change; onto: string },
): Promise<Applied> =>
  once(run.store, run.key('candidates', candidate, `rebase-${change.commit}-${onto}.json`), async () => {
    await run.mirror.ensure(change.commit);
    const patch = await patchBetween(run.mirror.git, change.base, change.commit);
    return changeFrom(run, { candidate, base: onto, summary: change.summary, isFiltered: true }, [{ patch }]);
  });
