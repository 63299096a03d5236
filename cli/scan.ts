import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeScan, headlineOf, notRead } from '../domain/proposals/describe.ts';
import { HostName, type ObservedFile } from '../domain/proposals/input.ts';
import { DAILY_PROPOSALS, placeOf } from '../domain/proposals/proposal.ts';
import type { RunRecord } from '../domain/record.ts';
import { scanOf } from '../domain/record.ts';
import { clip } from '../domain/text.ts';
import type { RunOptions } from './options.ts';
import { runWorkflow } from './runs.ts';
import { print, printRow } from './terminal.ts';

export interface ScanOptions extends RunOptions {
  observed?: string[];
  findings?: string[];
  queue?: boolean;
  all?: boolean;
}

/** The report has the rest. */
const SHOWN_CITATIONS = 4;
const SHOWN_FILES = 10;

/** `FILE` or `HOST=FILE`. */
export function observedFile(argument: string): ObservedFile {
  const [host, ...path] = argument.split('=');
  const isNamed = path.length > 0 && HostName.safeParse(host).success && !existsSync(argument);
  return isNamed ? { host, path: resolve(path.join('=')) } : { path: resolve(argument) };
}

function show(record: RunRecord, all = false) {
  const scan = scanOf(record);
  if (!scan) return;
  const first = all ? scan.proposals : scan.proposals.slice(0, DAILY_PROPOSALS);
  for (const proposal of first) {
    print();
    printRow(proposal.id, `${proposal.type}: ${headlineOf(proposal)}`, 'cyan');
    for (const citation of proposal.citations.slice(0, SHOWN_CITATIONS)) {
      printRow('', `${placeOf(citation)}  ${clip(citation.quote.replace(/\s+/g, ' '), 120)}`);
    }
    const hidden = proposal.citations.length - SHOWN_CITATIONS;
    if (hidden > 0) printRow('', `and ${hidden} more in the report`);
    printRow('', `To do: ${proposal.task}`);
  }
  const later = scan.proposals.slice(first.length);
  if (later.length > 0) print(`\nLess important; --all shows their citations:`);
  for (const proposal of later) printRow(proposal.id, headlineOf(proposal));
  print();
  for (const { path, reason } of notRead(scan).slice(0, SHOWN_FILES))
    printRow('not read', `${path}: ${reason}`, 'yellow');
  printRow('scan', describeScan(scan));
}

export async function scan({ observed = [], findings = [], queue, all, ...options }: ScanOptions) {
  const input = { observed: observed.map(observedFile), findings: findings.map((path) => resolve(path)), queue };
  await runWorkflow('scan', { ...options, show: (record) => show(record, all) }, { input });
}
