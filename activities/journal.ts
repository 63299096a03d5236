import type { JournalPage } from '../domain/journal.ts';
import { PawlError } from '../domain/reasons.ts';
import { queuedOf, type RunRecord, RunStatus } from '../domain/record.ts';
import { forgetCopied } from '../platform/checkouts/copied.ts';
import { countPages, readRecord, readStatus, recordKeys, requireRecord } from '../platform/runs/records.ts';
import type { Services } from '../platform/runs/run.ts';
import { once, putJson } from '../platform/store/store.ts';
import { notify } from '../records/notify/index.ts';
import { writeReports } from '../records/reports.ts';

export const createJournalActivities = ({ store }: Services) => ({
  /**
   * `execution` tells this run from an earlier one with the same id, whose record must stay as it is. It resolves to
   * the event of a webhook that failed, so that Temporal's history has that too.
   */
  async saveJournal({ page, execution }: { page: JournalPage; execution: string }) {
    const { id, outcome, failure } = page.status;
    if (page.number === 0 && (await once(store, `runs/${id}/owner.json`, async () => execution)) !== execution)
      throw new PawlError('bad-input', `The id "${id}" belongs to an earlier run. Choose another.`);
    // The attempt of a worker that was stopped for a while must not put an old status back.
    if (await store.get(recordKeys(id).page(page.number))) return undefined;
    const record = outcome === 'running' && !failure ? undefined : ((await readRecord(store, id, page)) as RunRecord);
    if (outcome !== 'running') await forgetCopied(store, id);
    if (record) await writeReports(store, record);
    await putJson(store, recordKeys(id).status, page.status);
    const untold = record && (await notify(store, record, page.number));
    if (untold) await writeReports(store, { ...record, events: [...record.events, untold] });
    // The page comes last: whoever reads in it that the result is there can rely on the reports.
    await putJson(store, recordKeys(id).page(page.number), { ...page, events: page.events.concat(untold ?? []) });
    return untold;
  },

  /** Whether a run has done its work. It may still wait for a person. */
  hasResult: async ({ run }: { run: string }) => ((await readStatus(store, run))?.outcome ?? 'running') !== 'running',

  /** What it takes to add to the record of a run that has ended. */
  async reopenRecord({ run }: { run: string }) {
    const record = await requireRecord(store, run);
    const journal = { status: RunStatus.parse(record), pages: await countPages(store, run) };
    return { journal, queued: queuedOf(record) };
  },
});
