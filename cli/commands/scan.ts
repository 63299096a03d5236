import type { Command } from 'commander';
import { runCommand } from '../options.ts';
import type { ScanOptions } from '../scan.ts';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function registerScan(program: Command) {
  runCommand(
    program,
    'scan',
    'Propose cited tasks from records, docs and declared services',
    'pawl scan --observed nas.json',
  )
    .option(
      '--observed <[host=]file>',
      'the output of `docker ps --format json` or `kubectl get pods -A -o json`; may be repeated',
      collect,
    )
    .option('--findings <file>', "another tool's findings, as JSON; may be repeated", collect)
    .option('--queue', 'put the proposals in the inbox, to wait for a decision')
    .option('--all', 'show every proposal in full, and not only the first five')
    .action(async (options: ScanOptions) => (await import('../scan.ts')).scan(options));
}
