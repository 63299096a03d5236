import { queuedOf, type RunRecord, scanOf } from '../../domain/record.ts';
import { count, firstLine } from '../../domain/text.ts';
import { readAll, readRecord } from '../../platform/runs/records.ts';
import type { Store } from '../../platform/store/store.ts';

const MOST_LISTED = 5;

export interface News {
  event: 'waiting' | 'failed';
  /** Plain ASCII, so that it can be a header. */
  title: string;
  message: string;
  run: string;
  repo: string;
  /** The ids that take a decision. */
  waiting: string[];
}

interface Wait {
  id: string;
  title: string;
}

const isUnjudged = ({ reason }: RunRecord['candidates'][number]) => reason.code === 'unjudged';

/** Waits that begin together are announced by the run that made them, once, and not each by itself. */
async function waitsOf(store: Store, record: RunRecord): Promise<Wait[]> {
  const { id, workflow, approval, candidates } = record;
  const queued = queuedOf(record);
  const isOneOfMany = queued ? !queued.corrects : workflow === 'escalation' && candidates.some(isUnjudged);
  if (approval) return approval.state === 'waiting' && !isOneOfMany ? [{ id, title: approval.title }] : [];
  const proposals = await readAll(scanOf(record)?.proposals ?? [], async (proposal) =>
    queuedOf(await readRecord(store, proposal.id))?.scan === id ? proposal : undefined,
  );
  const drafts = candidates
    .filter(isUnjudged)
    .flatMap(({ escalation, change }) => (escalation && change ? { id: escalation, title: change.summary } : []));
  return [...proposals, ...drafts];
}

/** What a person should hear of a run that has its result or is held, if anything. */
export async function newsOf(store: Store, record: RunRecord): Promise<News | undefined> {
  const { id: run, repo, failure } = record;
  if (failure)
    return {
      event: 'failed',
      title: `pawl: ${run} ${record.outcome === 'running' ? 'is held' : 'failed'}`,
      message: firstLine(failure.message, 500),
      run,
      repo,
      waiting: [],
    };
  const waits = await waitsOf(store, record);
  if (waits.length === 0) return undefined;
  const lines = waits.slice(0, MOST_LISTED).map(({ id, title }) => `${id === run ? '' : `${id}: `}${firstLine(title)}`);
  if (waits.length > MOST_LISTED) lines.push(`And ${waits.length - MOST_LISTED} more.`);
  return {
    event: 'waiting',
    title: record.approval
      ? `pawl: ${run} waits for you`
      : `pawl: ${run} leaves you ${count(waits.length, 'decision')}`,
    message: lines.join('\n'),
    run,
    repo,
    waiting: waits.map(({ id }) => id),
  };
}
