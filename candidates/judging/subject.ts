import { resolve } from 'node:path';
import { readTextFile } from '../../config/text-file.ts';
import { PawlError } from '../../domain/reasons.ts';
import { tooLarge } from '../../domain/scope.ts';
import { clip, firstLine } from '../../domain/text.ts';
import { gitIn } from '../../platform/git/git.ts';
import { resolveRef } from '../../platform/git/repository.ts';
import type { Run, RunCommits } from '../../platform/runs/run.ts';
import { measureDiff } from '../change.ts';
import { patchOf, type Span } from './material.ts';

const MOST_VOTES = 100;
const MOST_BYTES = 1_000_000;
const DEEPEST = 20;
const MOST_SHOWN = 20_000;

/** The name and address under which a commit of the user's was written. */
export const authorsOf = async ({ repository }: RunCommits, commit: string) =>
  (await gitIn(repository.root).text(['log', '-1', '--format=%an%n%ae', commit])).split('\n');

/** What a ref has changed since it left HEAD's line; for HEAD or a commit before it, that one commit. */
export async function importRef(
  run: Run,
  ref: string,
): Promise<Span & { title: string; authors: string[]; patch: string }> {
  const { repository } = run;
  const git = gitIn(repository.root);
  const { commit, fork, summary } = await resolveRef(repository, ref);
  const base = fork === commit ? await git.resolve(`${commit}^`) : (fork ?? repository.head);
  const refuse = (why: string) => new PawlError('bad-input', `${ref} cannot be reviewed. ${why}`);
  if (!base && (await git.text(['rev-parse', '--is-shallow-repository'])) === 'true')
    throw refuse('This shallow clone lacks the commit before it. Fetch more history with `git fetch --deepen=1`.');
  const { maxMegabytes } = run.config.scope;
  const { bytes } = await measureDiff(git, base ?? '--root', commit, maxMegabytes * 1e6);
  if (bytes > maxMegabytes * 1e6) throw refuse(tooLarge(maxMegabytes));

  for (const head of base ? [base, commit] : [commit]) await run.mirror.importHead({ ...repository, head });
  const text = await patchOf(run, { base, commit });
  if (!text) throw new PawlError('bad-input', `${ref} changes nothing in ${repository.project}.`);
  const patch = run.key('reviewed.patch');
  await run.store.put(patch, `${text}\n`);
  await run.store.put(`${patch}.excerpt`, clip(text, MOST_SHOWN));
  return { base, commit, title: firstLine(summary), patch, authors: await authorsOf(run, commit) };
}

const nestsWithin = (value: unknown, levels: number): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (levels > 0 && Object.values(value).every((item) => nestsWithin(item, levels - 1)));

/** The entries of a votes file, each still to be checked: one that is malformed spoils only itself. */
export async function readVotes({ repository }: RunCommits, file: string): Promise<unknown[]> {
  const path = resolve(repository.project, file);
  const text = await readTextFile(path, MOST_BYTES, 'bad-input');
  if (text === undefined) throw new PawlError('bad-input', `There is no votes file at ${path}.`);
  const refuse = (why = '') =>
    new PawlError('bad-input', `${path} must hold a JSON list of at most ${MOST_VOTES} votes${why}.`);
  const json: unknown = await Promise.try(JSON.parse, text).catch((error) =>
    Promise.reject(refuse(`: ${error.message.replace(/\s+/g, ' ')}`)),
  );
  if (!Array.isArray(json) || json.length > MOST_VOTES) throw refuse();
  if (!nestsWithin(json, DEEPEST)) throw refuse(`, nested at most ${DEEPEST} levels deep`);
  return json;
}
