import { basename } from 'node:path';
import { pawlHome } from '../config/home.ts';
import type { RunStatus } from '../domain/record.ts';
import { describeStatus } from '../domain/status.ts';
import { dailyRound, inboxOf, listRuns, requireRecord } from '../platform/runs/records.ts';
import { openStore } from '../platform/store/index.ts';
import { PAWL, printResult } from './result.ts';
import { print, printDamage, printEvent, printJson, printRow, printTable } from './terminal.ts';

const RUNS_SHOWN = 20;
const EVENTS_SHOWN = 10;

export async function showStatus(id: string | undefined, { json, all }: { json?: boolean; all?: boolean }) {
  const store = await openStore(pawlHome());
  if (id) {
    const record = await requireRecord(store, id);
    if (json) return printJson(record);
    for (const event of record.events.slice(all ? 0 : -EVENTS_SHOWN)) printEvent(event);
    return printResult(record, store);
  }
  const runs = await listRuns(store, printDamage);
  if (json) return printJson(runs);
  if (runs.length === 0) return print('There are no runs yet. `pawl demo` makes one.');
  const shown = all ? runs : runs.slice(0, RUNS_SHOWN);
  const minuteOf = (time: string) => time.slice(0, 16).replace('T', ' ');
  const rows = shown.map((run) => [run.id, minuteOf(run.startedAt), describeStatus(run), run.repo]);
  printTable([['RUN', 'STARTED (UTC)', 'STATE', 'PROJECT'], ...rows]);
  if (shown.length < runs.length) print(`And ${runs.length - shown.length} older ones; --all shows them.`);
}

export async function showInbox({ json }: { json?: boolean }) {
  const home = pawlHome();
  const { waiting, running } = inboxOf(await listRuns(await openStore(home), printDamage));
  if (json) return printJson(waiting);
  if (waiting.length === 0) print(running.some(({ failure }) => failure) ? 'A run is held.' : 'Nothing waits for you.');
  const { first, later } = dailyRound(waiting);
  const rowOf = ({ id, repo, approval }: RunStatus) => [
    id,
    basename(repo),
    approval?.expiresAt.slice(0, 10) ?? '',
    approval?.title ?? '',
  ];
  if (first.length > 0) printTable([['WAITING', 'PROJECT', 'UNTIL', 'WHAT'], ...first.map(rowOf)]);
  if (later.length > 0) {
    print();
    printTable([['LATER', 'PROJECT', 'UNTIL', 'WHAT'], ...later.map(rowOf)]);
  }
  if (running.length > 0) {
    const rows = running.map((run) => [run.id, basename(run.repo), describeStatus(run)]);
    print();
    printTable([['AT WORK', 'PROJECT', 'STATE'], ...rows]);
  }
  print();
  if (waiting.length > 0)
    printRow(
      'decide',
      `${PAWL} report ID\n${PAWL} approve ID... --apply\n${PAWL} reject ID... [--mute] --reason TEXT\n${PAWL} undo ID`,
      'cyan',
    );
  const { inboxAddress } = await import('../web/address.ts');
  printRow('in a browser', (await inboxAddress(home)) ?? `${PAWL} up`, 'cyan');
}

export async function showReport(id: string, { json, html }: { json?: boolean; html?: boolean }) {
  const store = await openStore(pawlHome());
  const record = await requireRecord(store, id);
  if (json) return printJson(record);
  const { renderReports, writeReports } = await import('../records/reports.ts');
  if (record.outcome === 'running') await writeReports(store, record);
  // From the record, since nothing would tell a stored report that is cut short.
  print((await renderReports(store, record))[html ? 'html' : 'markdown']);
}
