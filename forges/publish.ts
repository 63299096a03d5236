import type { Notice } from '../domain/events.ts';
import { nameOf } from '../domain/proposals/queued.ts';
import type { PullRequestTexts } from '../domain/pull-request.ts';
import { PawlError } from '../domain/reasons.ts';
import { queuedOf } from '../domain/record.ts';
import { clip, firstLine } from '../domain/text.ts';
import { readRecord } from '../platform/runs/records.ts';
import type { Run, RunCommits, RunFiles } from '../platform/runs/run.ts';
import { takeTurn } from '../platform/turns.ts';
import type { Access } from './access.ts';
import { openClone } from './clone.ts';
import { type Publication, proposalContent, resultContent } from './content.ts';
import type { Branches, PullRequests } from './forge.ts';
import { isDeclined } from './http.ts';

/** GitHub takes 65,536 characters, the fewest of all. */
const LONGEST_BODY = 60_000;
/** They all stop at about 255, and a draft's prefix counts. */
const LONGEST_TITLE = 240;

/** A branch on the forge, and what its pull request is to say. The body is in the store. */
export interface Pushed extends Branches {
  commit: string;
  title: string;
}

const bodyKey = (run: RunFiles) => run.key('pull-request.md');

async function approvedRecord({ store, start }: RunFiles & RunCommits, id: string): Promise<Publication['record']> {
  const record = await readRecord(store, id);
  const approval = record?.approval;
  // The id of a proposal may have begun another round, on another commit, since this run began.
  if (record && approval?.state === 'approved' && record.startCommit === start) return { ...record, approval };
  const why = approval ? `it is ${approval.state}` : 'it offers nothing to approve';
  const remedy = approval?.state === 'waiting' ? ` First: pawl approve ${id}` : '';
  throw new PawlError('refused', `Only what a person has approved is published, and ${id} is not: ${why}.${remedy}`);
}

/** The open pull request of these branches, if they have any at all. */
async function findOpen(pullRequests: PullRequests, branches: Branches) {
  const all = await pullRequests.list(branches);
  const found = all.find(({ open }) => open);
  if (found || !all[0]) return found;
  throw new PawlError(
    'refused',
    `It was published as ${all[0].url}, which is no longer open. pawl opens no second one.`,
  );
}

/** Puts what was approved on a new branch of the forge. A branch that is there is never moved. */
export async function pushApproved(run: Run, id: string, access: Access, texts: PullRequestTexts, signal: AbortSignal) {
  const record = await approvedRecord(run, id);
  const queued = queuedOf(record);
  const branch = `pawl/${queued ? nameOf(queued) : id}`;
  using _turn = await takeTurn('publish', run.repository.root, signal);
  const clone = await openClone(run, access, signal);
  const name = access.base ?? (await clone.defaultBranch());
  const tip = name && (await clone.fetch(name, 'base'));
  if (!name || !tip)
    throw new PawlError(
      'refused',
      `${access.git.url} has no ${name ? `branch ${name}` : 'default branch'}. Push it, or set publish.base.`,
    );
  await findOpen(access.pullRequests, { head: branch, base: name });

  const pushed = await clone.fetch(branch, 'head');
  const occasion = {
    run,
    record,
    texts,
    clone,
    remote: access.remote,
    files: access.files,
    branch,
    base: { name, tip },
    pushed,
  };
  const { commit, body, moved } = await (queued ? proposalContent(occasion, queued) : resultContent(occasion));
  if (pushed && pushed !== commit)
    throw new PawlError(
      'refused',
      `The forge has a branch ${branch} with other commits, and pawl never overwrites one. Rename or delete it.`,
    );
  if (!pushed) await clone.push(commit, branch);

  await run.store.put(bodyKey(run), clip(texts.withWarning(body, moved), LONGEST_BODY));
  const notices: Notice[] = moved ? [{ code: 'notice', message: moved }] : [];
  const title = firstLine(record.approval.title, LONGEST_TITLE);
  return { pushed: { head: branch, base: name, commit, title } satisfies Pushed, notices };
}

/** Opens the pull request of a pushed branch, or finds the one that is there. */
export async function openDraft(
  run: RunFiles & RunCommits,
  { head, base, title }: Pushed,
  { pullRequests, draftPrefix }: Access,
  signal: AbortSignal,
) {
  using _turn = await takeTurn('publish', run.repository.root, signal);
  const found = await findOpen(pullRequests, { head, base });
  const body = String(await run.store.get(bodyKey(run)));
  const opened =
    found ??
    // The request of a worker that has died may arrive at any time.
    (await pullRequests.openDraft({ head, base, title, body }).catch(async (error) => {
      const late = isDeclined(error) && (await findOpen(pullRequests, { head, base }));
      if (!late) throw error;
      return late;
    }));
  // A person who makes a draft ready takes the prefix away. So if it is still there, the forge did not heed it.
  const askedAsDraft = !found || (draftPrefix !== undefined && found.title.startsWith(draftPrefix));
  if (askedAsDraft && !opened.draft) {
    await pullRequests.close(opened.number);
    const remedy = draftPrefix ? ` Its drafts must be those whose title starts with "${draftPrefix.trim()}".` : '';
    throw new PawlError('refused', `The forge did not make ${opened.url} a draft, so pawl closed it at once.${remedy}`);
  }
  return opened;
}
