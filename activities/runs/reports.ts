import type { RunRecord } from '../../domain/record.ts';
import { markdownReport } from '../../report/markdown.ts';
import type { Store } from '../store/store.ts';
import { recordKeys } from './records.ts';

/** The patches of a record's candidates, by store key. */
async function readPatches(store: Store, record: RunRecord): Promise<Map<string, string>> {
  const patches = new Map<string, string>();
  for (const key of record.candidates.flatMap(({ change }) => change?.patch ?? [])) {
    const patch = await store.get(`${key}.excerpt`);
    if (patch) patches.set(key, patch.toString());
  }
  return patches;
}

export async function writeReports(store: Store, record: RunRecord): Promise<void> {
  const keys = recordKeys(record.id);
  await store.put(keys.markdown, markdownReport(record, await readPatches(store, record)));
  await store.put(keys.json, `${JSON.stringify(record, null, 2)}\n`);
}
