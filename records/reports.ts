import { posix } from 'node:path';
import type { RunRecord } from '../domain/record.ts';
import { recordKeys } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import { htmlReport } from '../report/html/report.ts';
import { markdownReport } from '../report/markdown.ts';
import { readEvidence } from './evidence.ts';

export async function renderReports(store: Store, record: RunRecord) {
  const keys = recordKeys(record.id);
  const evidence = await readEvidence(store, record);
  const link = (key: string) => encodeURI(posix.relative(`/${posix.dirname(keys.html)}`, `/${key}`));
  return { html: htmlReport({ ...evidence, record, link }), markdown: markdownReport(record, evidence.patches) };
}

export async function writeReports(store: Store, record: RunRecord): Promise<void> {
  const keys = recordKeys(record.id);
  const { html, markdown } = await renderReports(store, record);
  await store.put(keys.html, html);
  await store.put(keys.markdown, markdown);
  await store.put(keys.json, `${JSON.stringify(record, null, 2)}\n`);
}
