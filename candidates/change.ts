import { createHash } from 'node:crypto';
import type { Change } from '../domain/candidate.ts';
import { type ChangedFile, scopeViolation } from '../domain/scope.ts';
import { clip, firstLine } from '../domain/text.ts';
import { listChanges } from '../platform/git/changes.ts';
import { applyFilters } from '../platform/git/filters.ts';
import type { Git } from '../platform/git/git.ts';
import { inProject } from '../platform/git/repository.ts';
import type { Run } from '../platform/runs/run.ts';
import { changeObjection } from './scope/edits.ts';

const KINDS: Record<string, ChangedFile['kind']> = { '000000': 'deleted', '120000': 'symlink', '160000': 'submodule' };
const EXCERPT = { characters: 20_000, line: 400 };

/** The diff, one character a byte, and its size: that text, plus each binary file that it brings. */
export async function measureDiff(git: Git, base: string, commit: string, mostBytes: number) {
  // git takes a larger file for binary, and so does not load it.
  const largeFiles = `core.bigFileThreshold=${Math.ceil(mostBytes) + 20e6}`;
  const patch = await git
    .bytes(['-c', largeFiles, 'diff-tree', '-p', '--full-index', base, commit], { maxBuffer: mostBytes + 1 })
    .catch((error) => (error.isMaxBuffer ? undefined : Promise.reject(error)));
  if (!patch) return { diff: '', bytes: Infinity };
  const diff = patch.toString('latin1');
  const binaries = [...diff.matchAll(/^index \w+\.\.(\w+).*\nBinary files /gm)].map(([, blob]) => `${blob}\n`);
  const sizes = binaries.length
    ? await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: binaries.join('') })
    : '';
  return {
    diff,
    bytes: sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), patch.length),
    textPatch: binaries.length === 0 ? patch : undefined,
  };
}

/** Leaves out line numbers, and the ids of text files: both shift when another change lands first. */
const fingerprintOf = (diff: string) =>
  createHash('sha256')
    .update(diff.replace(/^index .*\n(?!Binary files )|^@@ .*\n/gm, ''))
    .digest('hex')
    .slice(0, 16);

/** A patch for people and judges to read: without binary data or minified lines. */
const excerptOf = (diff: string) =>
  clip(
    diff
      .replace(/^index .*\n/gm, '')
      .split('\n')
      .map((line) => clip(line, EXCERPT.line))
      .join('\n'),
    EXCERPT.characters,
  );

export const patchBetween = (git: Git, base: string, commit: string) =>
  git.bytes(['diff-tree', '-p', '--binary', '--full-index', base, commit]);

export interface Draft {
  candidate: number;
  base: string;
  tree: string;
  summary: string;
  /** It comes from a commit, so the user's filters have done their work on it. */
  isFiltered?: boolean;
}

/**
 * Turns a tree into a candidate's change: one commit on `base`, its patch in the store, and the scope guard's opinion.
 * Undefined if the tree is that of `base`. A change that is too large, or holds a secret or what a filter should have
 * encoded, stays out of the store.
 */
export async function commitChange(run: Run, draft: Draft): Promise<Change | undefined> {
  const { git } = run.mirror;
  const { base, candidate } = draft;
  const { tree, refusal } = draft.isFiltered ? { tree: draft.tree } : await applyFilters(run, base, draft.tree);
  const { scope } = run.config;
  const summary = firstLine(run.confinement.mask(draft.summary)) || `Candidate ${candidate}`;
  const message = `${clip(summary, 72)}\n\nCandidate ${candidate} of the pawl run ${run.id}.\n`;
  const mostBytes = scope.maxMegabytes * 1e6;
  const [entries, { diff, bytes, textPatch }, commit] = await Promise.all([
    listChanges(git, ['diff-tree', base, tree]),
    measureDiff(git, base, tree, mostBytes),
    git.text(['commit-tree', tree, '-p', base], { input: message }),
  ]);
  if (entries.length === 0) return undefined;
  const tooMany = entries.length > scope.maxFiles;
  const files: ChangedFile[] = [];
  for (const { path, after } of entries) {
    const kind = KINDS[after.mode] ?? 'file';
    const linkTarget = kind === 'symlink' && !tooMany ? await git.text(['cat-file', 'blob', after.id]) : undefined;
    files.push({ path: inProject(run.repository.subdir, path), kind, linkTarget });
  }
  const leaks = run.confinement.holdsCredential(diff.match(/^\+.*/gm)?.join('\n') ?? '');
  const objection = await changeObjection(run, base, tree, tooMany ? [] : files);
  const violation = leaks
    ? 'It writes a secret into a file.'
    : (refusal ?? scopeViolation(files, bytes, { ...scope, objection }));

  const change = { commit, base, summary, files: files.length, fingerprint: fingerprintOf(diff || commit), violation };
  if (leaks || refusal || bytes > mostBytes) return change;

  const patch = run.key('candidates', candidate, `${commit.slice(0, 12)}.patch`);
  const whole = textPatch ?? (await patchBetween(git, base, commit));
  await Promise.all([
    run.mirror.share(commit, base),
    run.store.put(patch, whole),
    run.store.put(`${patch}.excerpt`, run.confinement.mask(excerptOf(Buffer.from(diff, 'latin1').toString()))),
  ]);
  return { ...change, patch };
}
