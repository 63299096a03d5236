import { join } from 'node:path';
import { quote } from 'shell-quote';
import { undecidedWork } from '../domain/claims.ts';
import type { ReasonCode } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { describeGain, describeStatus, lostGuards } from '../domain/status.ts';
import { describeSpend } from '../domain/usage.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { recordKeys } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import { print, printRow } from './terminal.ts';

/** 2 for bad usage or config, 1 for any other failure. */
export const exitStatusOf = (code: ReasonCode | undefined) => (code === 'bad-config' || code === 'bad-input' ? 2 : 1);

/** How to call pawl from the shell that started this command. `npx` would fetch whatever the registry has under that name. */
export const PAWL =
  process.env.npm_lifecycle_event === 'start' ? quote(['node', join(PACKAGE_ROOT, 'cli', 'pawl.js')]) : 'pawl';

export function printResult(record: RunRecord, store: Store) {
  const { id, approval, total, failure } = record;
  print();
  printRow(id, describeStatus(record), 'bold');
  if (total) printRow('total', describeGain(total.metrics), lostGuards(total.metrics).length > 0 ? 'red' : undefined);
  // No browser opens an object store's address.
  const report = store.folder ? store.locate(recordKeys(id).html) : `${PAWL} report ${id} --html > ${id}.html`;
  if (record.outcome !== 'running') printRow('report', report);
  if (failure) printRow('cause', failure.message, 'red');
  for (const [agent, spend] of Object.entries(record.spend)) printRow('agent', `${agent}: ${describeSpend(spend)}`);
  if (approval?.branch) printRow('branch', approval.branch);
  if (record.correction) printRow('correction', `${PAWL} approve ${record.correction} --apply`, 'cyan');
  if (approval?.state === 'waiting') printRow('decide', `${PAWL} approve ${id} --apply\n${PAWL} reject ${id}`, 'cyan');
  else if ((record.phase === 'finished' || record.phase === 'paused') && undecidedWork(record))
    printRow('take it', `${PAWL} approve ${id} --apply`, 'cyan');
  if (record.phase === 'paused') printRow('go on', `${PAWL} resume ${id}`, 'cyan');
}
