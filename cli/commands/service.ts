import { type Command, InvalidArgumentError } from 'commander';
import { QUEUES, type Queue } from '../../domain/queues.ts';
import { command, withRepository } from '../options.ts';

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

  command(program, 'up', 'Run the embedded Temporal server, its UI and a worker', 'pawl up').action(async () =>
    (await import('../serve.ts')).serve(),
  );

  command(program, 'worker', 'Run a worker', 'TEMPORAL_ADDRESS=127.0.0.1:7233 pawl worker --queues pawl-measure')
    .option('--queues <names>', 'the task queues to serve, with commas (default: all)', queueList)
    .action(async ({ queues }) => (await import('../serve.ts')).serve(queues));
}
