import type { Command } from 'commander';
import { runCommand } from '../options.ts';
import type { ScanOptions } from '../scan.ts';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function registerScan(program: Command) {
  runCommand(
    program,
    'scan',
    'Propose cited tasks from records, docs and compose files',
    'pawl scan --observed nas.json',
  )
    .option('--observed <[host=]file>', "a host's `docker ps --format json`; may be repeated", collect)
    .option('--findings <file>', "another tool's findings, as JSON; may be repeated", collect)
    .option('--queue', 'put the proposals in the inbox, to wait for a decision')
    .action(async (options: ScanOptions) => (await import('../scan.ts')).scan(options));
}
