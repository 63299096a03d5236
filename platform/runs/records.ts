import { z } from 'zod';
import type { Notice, RunEvent } from '../../domain/events.ts';
import { readable } from '../../domain/formats.ts';
import { type JournalPage, recordOf } from '../../domain/journal.ts';
import { DAILY_PROPOSALS } from '../../domain/proposals/proposal.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { RunRecord, RunStatus } from '../../domain/record.ts';
import { DamagedFile, getJson, putJson, type Store } from '../store/store.ts';

/** Where a run's record lies in the store. */
export const recordKeys = (id: string) => ({
  status: `runs/${id}/status.json`,
  json: `runs/${id}/report.json`,
  html: `runs/${id}/report.html`,
  markdown: `runs/${id}/report.md`,
  page: (number: number) => `runs/${id}/journal/${number}.json`,
  /** Events that the workflow does not hear of, such as Temporal's retry of a step. */
  asides: `runs/${id}/retries`,
});

/** Hears of each file that a reader did without. */
export type OnDamage = (damage: DamagedFile) => void;

/** Enough of each kind of file to tell it from another's contents, in any format. */
const SHAPES = {
  status: z.object({ id: z.string(), formatVersion: z.number() }),
  page: z.object({
    status: z.object({ id: z.string() }),
    candidates: z.array(z.unknown()),
    events: z.array(z.unknown()),
  }),
  event: z.object({ at: z.string(), message: z.string() }),
  samples: z.object({ samples: z.array(z.unknown()) }),
  context: z.object({ repository: z.object({ root: z.string() }) }),
};

/** What the machine says of one file, and not of the whole store. */
const UNREADABLE = new Set<unknown>(['EACCES', 'EIO', 'EISDIR']);

/** Undefined if the file is not there, or is damaged. */
export async function readSound<Value>(store: Store, key: string, kind: keyof typeof SHAPES, onDamage?: OnDamage) {
  try {
    const value = await getJson<Value>(store, key);
    if (value === undefined || SHAPES[kind].safeParse(value).success) return value;
    onDamage?.(new DamagedFile(store, key, 'it holds something else'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!(error instanceof DamagedFile || UNREADABLE.has(code))) throw error;
    onDamage?.(error instanceof DamagedFile ? error : new DamagedFile(store, key, `it cannot be read (${code})`));
  }
  return undefined;
}

export const readPage = (store: Store, id: string, number: number, onDamage?: OnDamage) =>
  readSound<JournalPage>(store, recordKeys(id).page(number), 'page', onDamage);

/** A status is stored twice, by itself and on the last page, so either may be damaged. */
export async function readStatus(store: Store, id: string, onDamage?: OnDamage): Promise<RunStatus | undefined> {
  let damage: DamagedFile | undefined;
  const status = await readSound<RunStatus>(store, recordKeys(id).status, 'status', (found) => {
    damage = found;
  });
  if (!damage) return status && readable(status);
  const copy = (await readPage(store, id, (await countPages(store, id)) - 1))?.status;
  if (!copy && !onDamage) throw damage;
  onDamage?.(damage);
  return copy && readable(copy);
}

/** Every run in the store that can be read, the newest first. */
export async function listRuns(store: Store, onDamage: OnDamage = () => {}): Promise<RunStatus[]> {
  const statuses = await readAll(await store.list('runs'), (id) => readStatus(store, id, onDamage));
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

/** The number of the next page. One that is missing still counts. */
export const countPages = async (store: Store, id: string) =>
  (await store.list(`runs/${id}/journal`)).reduce(
    (count, name) => Math.max(count, Number(/^(\d{1,7})\.json$/.exec(name)?.[1] ?? -1) + 1),
    0,
  );

/** Adds an event to a record from outside its workflow. It replaces an earlier one of that name. */
export const noteAside = (store: Store, id: string, name: string, notice: Notice) =>
  putJson(store, `${recordKeys(id).asides}/${name}.json`, { at: new Date().toISOString(), ...notice });

export async function readAsides(store: Store, id: string, onDamage?: OnDamage): Promise<RunEvent[]> {
  const { asides } = recordKeys(id);
  return readAll(await store.list(asides), (name) =>
    readSound<RunEvent>(store, `${asides}/${name}`, 'event', onDamage),
  );
}

/**
 * The record as far as the run has come; with `next`, as it will be after that page. What a damaged file held is left
 * out, with an event that names the file.
 */
export async function readRecord(
  store: Store,
  id: string,
  next?: JournalPage,
  onDamage?: OnDamage,
): Promise<RunRecord | undefined> {
  const damages: DamagedFile[] = [];
  const note = (damage: DamagedFile) => void damages.push(damage);
  const count = next?.number ?? (await countPages(store, id));
  const stored = await readAll([...Array(count).keys()], async (number) => {
    let damage: DamagedFile | undefined;
    const page = await readPage(store, id, number, (found) => {
      damage = found;
    });
    return page ?? note(damage ?? new DamagedFile(store, recordKeys(id).page(number), 'it is missing'));
  });
  const pages = next ? [...stored, next] : stored;
  const lacksLast = damages.length > 0 && !next && stored.at(-1)?.number !== count - 1;
  const status = lacksLast ? await readSound<RunStatus>(store, recordKeys(id).status, 'status', note) : undefined;
  if (status) pages.push({ number: count - 1, status, findings: {}, candidates: [], events: [] });
  const asides = await readAsides(store, id, note);
  damages.sort((a, b) => a.message.localeCompare(b.message));
  for (const damage of damages) onDamage?.(damage);
  if (pages.length === 0) return damages[0] && !onDamage ? Promise.reject(damages[0]) : undefined;

  const record = readable(recordOf(pages));
  const gaps = damages.map(
    ({ message }): RunEvent => ({
      at: record.updatedAt,
      code: 'dropped',
      message: `${message} This record lacks what it held.`,
    }),
  );
  return { ...record, events: [...record.events, ...asides, ...gaps].sort((a, b) => a.at.localeCompare(b.at)) };
}

export const noSuchRun = (id: string) =>
  new PawlError('bad-input', `There is no run "${id}". \`pawl status\` lists the runs.`);

export const requireRecord = async (store: Store, id: string) =>
  (await readRecord(store, id)) ?? Promise.reject(noSuchRun(id));

/** Results come before any proposal. One that was queued without an importance counts as middling. */
const rankOf = ({ workflow, importance = 50 }: RunStatus) => (workflow === 'proposal' ? importance : 101);

/** What waits, in its order: all results and the day's proposals first, and the other proposals for later. */
export function dailyRound(waiting: RunStatus[]) {
  const end = waiting.filter(({ workflow }) => workflow !== 'proposal').length + DAILY_PROPOSALS;
  return { first: waiting.slice(0, end), later: waiting.slice(end) };
}

/** What waits for a person, and what is still at work. A scan's many proposals do not bury a night's result. */
export const inboxOf = (runs: RunStatus[]) => ({
  waiting: runs.filter(({ approval }) => approval?.state === 'waiting').sort((a, b) => rankOf(b) - rankOf(a)),
  running: runs.filter(({ outcome }) => outcome === 'running'),
});
