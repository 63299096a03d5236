import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeScan, headlineOf } from '../domain/proposals/describe.ts';
import { HostName, type ObservedFile } from '../domain/proposals/input.ts';
import { placeOf } from '../domain/proposals/proposal.ts';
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

function show(record: RunRecord) {
  const scan = scanOf(record);
  if (!scan) return;
  for (const proposal of scan.proposals) {
    print();
    printRow(proposal.id, `${proposal.type}: ${headlineOf(proposal)}`, 'cyan');
    for (const citation of proposal.citations.slice(0, SHOWN_CITATIONS)) {
      printRow('', `${placeOf(citation)}  ${clip(citation.quote.replace(/\s+/g, ' '), 120)}`);
    }
    const hidden = proposal.citations.length - SHOWN_CITATIONS;
    if (hidden > 0) printRow('', `and ${hidden} more in the report`);
  }
  print();
  for (const { path, reason } of scan.unreadable.slice(0, SHOWN_FILES))
    printRow('not read', `${path}: ${reason}`, 'yellow');
  printRow('scan', describeScan(scan));
}

export async function scan({ observed = [], findings = [], queue, ...options }: ScanOptions) {
  const input = { observed: observed.map(observedFile), findings: findings.map((path) => resolve(path)), queue };
  await runWorkflow('scan', { ...options, show }, { input });
}
