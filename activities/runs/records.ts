import type { RunEvent } from '../../domain/events.ts';
import { readable } from '../../domain/formats.ts';
import { type JournalPage, recordOf } from '../../domain/journal.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { RunRecord, RunStatus } from '../../domain/record.ts';
import { getJson, type Store } from '../store/store.ts';

/** Where a run's record lies in the store. */
export const recordKeys = (id: string) => ({
  status: `runs/${id}/status.json`,
  json: `runs/${id}/report.json`,
  html: `runs/${id}/report.html`,
  markdown: `runs/${id}/report.md`,
  page: (number: number) => `runs/${id}/journal/${number}.json`,
  /** Temporal retries an activity without telling the workflow, so the worker notes that here. */
  retries: `runs/${id}/retries`,
});

export async function readStatus(store: Store, id: string): Promise<RunStatus | undefined> {
  const status = await getJson<RunStatus>(store, recordKeys(id).status);
  return status && readable(status);
}

/** Every run in the store, the newest first. */
export async function listRuns(store: Store): Promise<RunStatus[]> {
  const statuses = await readAll(await store.list('runs'), (id) => readStatus(store, id));
  return statuses.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/**
 * Reads a batch at a time, so that thousands neither crawl nor run out of file handles. On a bucket, a sliding window
 * costs the client and the server half again as much CPU.
 */
export async function readAll<Key, Value>(
  keys: Key[],
  read: (key: Key) => Promise<Value | undefined>,
): Promise<Value[]> {
  const values: (Value | undefined)[] = [];
  for (let from = 0; from < keys.length; from += 64)
    values.push(...(await Promise.all(keys.slice(from, from + 64).map(read))));
  return values.filter((value) => value !== undefined);
}

export const countPages = async (store: Store, id: string) => (await store.list(`runs/${id}/journal`)).length;

const readPages = (store: Store, id: string, count: number) =>
  readAll([...Array(count).keys()], (number) => getJson<JournalPage>(store, recordKeys(id).page(number)));

export async function readRetries(store: Store, id: string): Promise<RunEvent[]> {
  const { retries } = recordKeys(id);
  return readAll(await store.list(retries), (name) => getJson<RunEvent>(store, `${retries}/${name}`));
}

/** The record as far as the run has come; with `next`, as it will be after that page. */
export async function readRecord(store: Store, id: string, next?: JournalPage): Promise<RunRecord | undefined> {
  const count = next?.number ?? (await countPages(store, id));
  const pages = [...(await readPages(store, id, count)), ...(next ? [next] : [])];
  if (pages.length === 0) return undefined;
  const record = readable(recordOf(pages));
  const events = [...record.events, ...(await readRetries(store, id))].sort((a, b) => a.at.localeCompare(b.at));
  return { ...record, events };
}

export const noSuchRun = (id: string) =>
  new PawlError('bad-input', `There is no run "${id}". \`pawl status\` lists the runs.`);

export const requireRecord = async (store: Store, id: string) =>
  (await readRecord(store, id)) ?? Promise.reject(noSuchRun(id));

const isProposal = ({ workflow }: RunStatus) => Number(workflow === 'proposal');

/** What waits for a person, and what is still at work. A scan's many proposals do not bury a night's result. */
export const inboxOf = (runs: RunStatus[]) => ({
  waiting: runs.filter(({ approval }) => approval?.state === 'waiting').sort((a, b) => isProposal(a) - isProposal(b)),
  running: runs.filter(({ outcome }) => outcome === 'running'),
});
