import { listRuns, readRecord, recordKeys } from '../activities/runs/records.ts';
import { openStore } from '../activities/store/index.ts';
import type { Store } from '../activities/store/store.ts';
import { pawlHome } from '../config/home.ts';
import { PawlError } from '../domain/reasons.ts';
import { describeStatus } from '../domain/status.ts';
import { printResult } from './result.ts';
import { print, printEvent, printJson, printTable } from './terminal.ts';

const RUNS_SHOWN = 20;
const EVENTS_SHOWN = 10;

async function recordOf(store: Store, id: string) {
  const record = await readRecord(store, id);
  if (!record) throw new PawlError('bad-input', `There is no run "${id}". \`pawl status\` lists the runs.`);
  return record;
}

export async function showStatus(id: string | undefined, { json, all }: { json?: boolean; all?: boolean }) {
  const store = await openStore(pawlHome());
  if (id) {
    const record = await recordOf(store, id);
    if (json) return printJson(record);
    for (const event of record.events.slice(all ? 0 : -EVENTS_SHOWN)) printEvent(event);
    return printResult(record, store);
  }
  const runs = await listRuns(store);
  if (json) return printJson(runs);
  if (runs.length === 0) return print('There are no runs yet. `pawl demo` makes one.');
  const shown = all ? runs : runs.slice(0, RUNS_SHOWN);
  const rows = shown.map((run) => [
    run.id,
    run.startedAt.slice(0, 16).replace('T', ' '),
    describeStatus(run),
    run.repo,
  ]);
  printTable([['RUN', 'STARTED (UTC)', 'STATE', 'PROJECT'], ...rows]);
  if (shown.length < runs.length) print(`And ${runs.length - shown.length} older ones; --all shows them.`);
}

export async function showReport(id: string, { json }: { json?: boolean }) {
  const store = await openStore(pawlHome());
  const record = await recordOf(store, id);
  if (json) return printJson(record);
  const { writeReports } = await import('../activities/runs/reports.ts');
  if (record.outcome === 'running') await writeReports(store, record);
  print(String(await store.get(recordKeys(id).markdown)));
}
