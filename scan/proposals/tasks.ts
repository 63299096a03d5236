import { posix } from 'node:path';
import { nameOf, needsCorrection, type Queued } from '../../domain/proposals/queued.ts';
import { commitFile } from '../../platform/git/commit-file.ts';
import { ownBranch } from '../../platform/git/own-branch.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { takeTurn } from '../../platform/turns.ts';

const BRANCH = 'pawl/tasks';

const TASKS = { path: '.pawl/tasks.md', heading: '# Tasks\n\nEach was proposed by pawl and approved by a person.' };
const CORRECTIONS = {
  path: '.pawl/corrections.md',
  heading: '# Correction queue\n\nNo fact has been changed. A correction becomes a task when it is approved in turn.',
};

/** Adds a task to its list on `pawl/tasks`, once. It writes objects and that one ref, and nothing else. */
export async function commitTask(
  { root, subdir }: Repository,
  queued: Queued,
  entry: { text: string; mark: string },
  signal: AbortSignal,
): Promise<string> {
  const { git, refuse, readTip, move } = ownBranch(root, BRANCH, `The task was not added to ${BRANCH}`);
  using _turn = await takeTurn('tasks', root, signal);
  const list = needsCorrection(queued) ? CORRECTIONS : TASKS;
  const path = posix.join(subdir, list.path);

  const tip = await readTip();
  const parent = tip ?? (await git.resolve('HEAD^{commit}'));
  if (!parent) throw refuse('HEAD has no commit to start the branch on.');
  const before = (await git.file(parent, path)) ?? Buffer.from(`${list.heading}\n\n`);
  if (tip && before.includes(entry.mark)) return BRANCH;

  const item = `${before.at(-1) === 0x0a ? '' : '\n'}${entry.text}\n`;
  const content = Buffer.concat([before, Buffer.from(before.includes('\r\n') ? item.replaceAll('\n', '\r\n') : item)]);
  const commit = await commitFile(git, {
    parent,
    path,
    content,
    message: `Add the task ${nameOf(queued)}\n\n${queued.proposal.title}`,
  });
  await move(commit, tip, queued.proposal.id);
  return BRANCH;
}
