import { existsSync } from 'node:fs';
import type { RepoLocation } from '../../domain/approval.ts';
import { PawlError } from '../../domain/reasons.ts';
import { complaint } from './failures.ts';
import { gitIn } from './git.ts';
import type { Repository } from './repository.ts';

/** The top of the work tree that holds a folder, if git opens one there. */
async function topOf(dir: string | undefined): Promise<string | undefined> {
  if (!dir || !existsSync(`${dir}/`)) return undefined;
  return gitIn(dir)
    .text(['rev-parse', '--show-toplevel'])
    .catch((error) => void complaint(error));
}

/** How many of these objects a repository has, from 0 to 1. */
async function shareIn(root: string | undefined, objects: string[]): Promise<number> {
  if (!root || objects.length === 0) return 0;
  const found = await gitIn(root).text(['cat-file', '--batch-check=found'], { input: `${objects.join('\n')}\n` });
  return found.split('\n').filter((line) => line === 'found').length / objects.length;
}

/**
 * Where a run's repository is today: where a person says, where it was, or where that person stands. It is known by the
 * starting commit or, after a rewrite of its history, by the ids of that commit's `files`.
 */
export async function findAgain(
  { root, head }: Repository,
  { repo, cwd }: RepoLocation,
  files?: () => Promise<string[]>,
): Promise<string> {
  if (repo) {
    const named = await topOf(repo);
    if (named) return named;
    throw new PawlError('refused', `${repo} is not in a git work tree that pawl can read.`);
  }
  const old = (await topOf(root)) === root ? root : undefined;
  if (old && (await shareIn(old, [head]))) return old;
  const here = await topOf(cwd);
  if (here && (await shareIn(here, [head]))) return here;

  const ids = (await files?.()) ?? [];
  const [inOld, inHere] = await Promise.all([shareIn(old, ids), shareIn(here, ids)]);
  if (here && inHere >= 0.5 && inHere > inOld) return here;
  if (old && (inOld > 0 || ids.length === 0)) return old;
  const state = old ? 'holds another project now' : 'is gone, or git no longer opens it';
  throw new PawlError('refused', `${root} ${state}. Try again in the repository's folder, or name it with --repo.`);
}
