import type { JournalPage } from '../../domain/journal.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { RunRecord } from '../../domain/record.ts';
import type { Services } from '../run.ts';
import { once, putJson } from '../store/store.ts';
import { readRecord, recordKeys } from './records.ts';
import { writeReports } from './reports.ts';

export const createJournalActivities = ({ store }: Services) => ({
  /** `execution` tells this run from an earlier one with the same id, whose record must stay as it is. */
  async saveJournal({ page, execution }: { page: JournalPage; execution: string }) {
    const { id, outcome } = page.status;
    if (page.number === 0 && (await once(store, `runs/${id}/owner.json`, async () => execution)) !== execution)
      throw new PawlError('bad-input', `The id "${id}" belongs to an earlier run. Choose another.`);
    // The page comes last: whoever reads in it that the result is there can rely on the reports.
    if (outcome !== 'running') await writeReports(store, (await readRecord(store, id, page)) as RunRecord);
    await putJson(store, recordKeys(id).status, page.status);
    await putJson(store, recordKeys(id).page(page.number), page);
  },
});
