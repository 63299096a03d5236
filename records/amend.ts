import type { Notice } from '../domain/events.ts';
import type { JournalPage } from '../domain/journal.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import { countPages, readRecord, recordKeys } from '../platform/runs/records.ts';
import { putJson, type Store } from '../platform/store/store.ts';

/** Adds a last page to the record of a run that has no workflow left to write one. */
export async function amendRecord(store: Store, status: RunStatus, notices: Notice[]): Promise<RunStatus> {
  const { id } = status;
  const at = new Date().toISOString();
  const page: JournalPage = {
    number: await countPages(store, id),
    status: { ...status, phase: 'finished', updatedAt: at },
    findings: {},
    candidates: [],
    events: notices.map((notice) => ({ at, ...notice })),
  };
  await (await import('../platform/checkouts/copied.ts')).forgetCopied(store, id);
  const { writeReports } = await import('./reports.ts');
  await writeReports(store, (await readRecord(store, id, page)) as RunRecord);
  await putJson(store, recordKeys(id).page(page.number), page);
  await putJson(store, recordKeys(id).status, page.status);
  return page.status;
}
