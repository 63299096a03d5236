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
/** A person's edits keep their bytes, whatever their encoding. */
const RAW = 'latin1';
const raw = (text: string) => Buffer.from(text).toString(RAW);

interface Edit {
  /** The proposal that it is for. */
  id: string;
  list: typeof TASKS;
  message: string;
  /** Heads a refusal. */
  failure: string;
  /** The list's new text. */
  change(text: string): string;
}

/** Changes one list on `pawl/tasks`, and says whether it did. It writes objects and that one ref, and nothing else. */
async function editList(
  { root, subdir }: Repository,
  { id, list, message, failure, change }: Edit,
  signal: AbortSignal,
) {
  const { git, refuse, readTip, move } = ownBranch(root, BRANCH, failure);
  using _turn = await takeTurn('tasks', root, signal);
  const path = posix.join(subdir, list.path);
  const tip = await readTip();
  const parent = tip ?? (await git.resolve('HEAD^{commit}'));
  if (!parent) throw refuse('HEAD has no commit to start the branch on.');
  const before = (await git.file(parent, path))?.toString(RAW) ?? `${list.heading}\n\n`;
  const after = change(before);
  if (after === before) return false;
  await move(await commitFile(git, { parent, path, content: Buffer.from(after, RAW), message }), tip, id);
  return true;
}

/** The box of each open item of a proposal, of any round, and of its correction. */
const openItems = (id: string, fingerprint = '\\w+') =>
  new RegExp(`(?<=^[ \\t]*[-*+] \\[) (?=\\].*<!-- pawl ${RegExp.escape(id)}(-fix)?(-\\d+)? ${fingerprint} -->)`, 'gm');

const listOf = (queued: Queued) => (needsCorrection(queued) ? CORRECTIONS : TASKS);

/** Adds a task to its list, once. One that comes back undone is there already. */
export async function commitTask(
  repository: Repository,
  queued: Queued,
  entry: { text: string; mark: string },
  signal: AbortSignal,
) {
  const { id, title, fingerprint } = queued.proposal;
  function change(text: string) {
    if (text.includes(entry.mark) || (queued.undoneSince && openItems(id, fingerprint).test(text))) return text;
    const item = `${text.endsWith('\n') ? '' : '\n'}${raw(entry.text)}\n`;
    return text + (text.includes('\r\n') ? item.replaceAll('\n', '\r\n') : item);
  }
  const message = `Add the task ${nameOf(queued)}\n\n${title}`;
  const failure = `The task was not added to ${BRANCH}`;
  await editList(repository, { id, list: listOf(queued), message, failure, change }, signal);
  return BRANCH;
}

/** Ticks a proposal's tasks, and says whether there were any. */
export async function tickTask(repository: Repository, id: string, signal: AbortSignal): Promise<boolean> {
  const edit = {
    id,
    message: `Tick the task ${id}\n\nA scan no longer finds its cause.`,
    failure: `The task ${id} is done, but was not ticked on ${BRANCH}`,
    change: (text: string) => text.replace(openItems(id), 'x'),
  };
  const inTasks = await editList(repository, { ...edit, list: TASKS }, signal);
  return (await editList(repository, { ...edit, list: CORRECTIONS }, signal)) || inTasks;
}

/** Takes out the item that has this mark, with the lines under it. */
export async function removeTask(repository: Repository, queued: Queued, mark: string, signal: AbortSignal) {
  const item = new RegExp(`^.*${RegExp.escape(mark)}.*(\\r?\\n[ \\t]+\\S.*)*(\\r?\\n)?`, 'm');
  const edit = {
    id: queued.proposal.id,
    list: listOf(queued),
    message: `Remove the task ${nameOf(queued)}\n\nIts approval was undone.`,
    failure: `The task was not removed from ${BRANCH}`,
    change: (text: string) => text.replace(item, ''),
  };
  await editList(repository, edit, signal);
}
