import { type Command, InvalidArgumentError } from 'commander';
import { QUEUES, type Queue } from '../../domain/queues.ts';
import { command, wholeNumber, withRepository } from '../options.ts';

function queueList(text: string): Queue[] {
  const known: string[] = Object.values(QUEUES);
  const names = [...new Set(text.split(',').map((name) => name.trim()))];
  if (names.every((name) => known.includes(name))) return names as Queue[];
  throw new InvalidArgumentError(`The queues are ${known.join(', ')}.`);
}

export function registerService(program: Command) {
  command(program, 'init', 'Look at the project and write a pawl.yaml for it', 'pawl init')
    .option('--repo <dir>', 'the project, in a git repository', '.')
    .option('--page <paths...>', 'the pages to measure (default: /)')
    .action(async (options) => (await import('../init/index.ts')).init(options));

  withRepository(command(program, 'doctor', 'Name what is missing, and how to get it', 'pawl doctor')).action(
    async (options) => (await import('../doctor.ts')).doctor(options),
  );

  command(program, 'up', 'Run the inbox, a worker, and the embedded Temporal server with its UI', 'pawl up')
    .option('--port <n>', "the inbox's port (default: 7295, or a free one)", wholeNumber(0, 65_535))
    .action(async (inbox) => (await import('../serve.ts')).serve({ inbox }));

  command(program, 'worker', 'Run a worker', 'TEMPORAL_ADDRESS=127.0.0.1:7233 pawl worker --queues pawl-measure')
    .option('--queues <names>', 'the task queues to serve, with commas (default: all)', queueList)
    .option('--slots <n>', 'how many steps of the queue pawl-agent run at once (default: 32)', wholeNumber(1, 1000))
    .action(async (options) => (await import('../serve.ts')).serve(options));

  command(program, 'gc', 'Free the space of old runs; what waits or works stays', 'pawl gc --older-than 7d --dry-run')
    .option('--older-than <span>', 'remove what ended longer ago than this', '30d')
    .option('--dry-run', 'only say what would be removed')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../gc.ts')).gc(options));
}
