import type { Command } from 'commander';
import { command } from '../options.ts';

export function registerShow(program: Command) {
  command(program, 'status [id]', 'List the runs, or show where one stands', 'pawl status')
    .option('--all', 'leave nothing out')
    .option('--json', 'print JSON')
    .action(async (id, options) => (await import('../show.ts')).showStatus(id, options));

  command(program, 'inbox', 'List what waits for you, and what is at work', 'pawl inbox')
    .option('--json', 'print what waits, as JSON')
    .action(async (options) => (await import('../show.ts')).showInbox(options));

  command(program, 'report <id>', "Print a run's report, as Markdown", 'pawl report evolve-20270102-3fa9c1')
    .option('--html', 'print the HTML page instead')
    .option('--json', 'print the run record instead')
    .action(async (id, options) => (await import('../show.ts')).showReport(id, options));
}
