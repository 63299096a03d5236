import { isIPv4, isIPv6 } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { QUEUES, type Queue } from '../../domain/queues.ts';
import { command, wholeNumber, withRepository } from '../options.ts';

function queueList(text: string): Queue[] {
  const known: string[] = Object.values(QUEUES);
  const names = [...new Set(text.split(',').map((name) => name.trim()))];
  if (names.every((name) => known.includes(name))) return names as Queue[];
  throw new InvalidArgumentError(`The queues are ${known.join(', ')}.`);
}

/** `[HOST:]PORT`, on loopback unless a host is given. */
function socketAddress(text: string): string {
  const [, name = 'localhost', port = ''] = /^(?:(.*):)?(.*)$/s.exec(text) ?? [];
  const host = name === 'localhost' ? '127.0.0.1' : name;
  if (isIPv4(host) || isIPv6(/^\[(.*)\]$/.exec(host)?.[1] ?? '')) return `${host}:${wholeNumber(1, 65_535)(port)}`;
  throw new InvalidArgumentError('Give a port, or an IP address and a port, such as 9464, 0.0.0.0:9464 or [::1]:9464.');
}

/** What every standing worker can be told. */
const asWorker = (base: Command) =>
  base
    .option('--queues <names>', 'the task queues to serve, with commas (default: all)', queueList)
    .option('--slots <n>', 'how many steps of the queue pawl-agent run at once (default: 32)', wholeNumber(1, 1000))
    .option('--metrics <[host:]port>', 'serve Prometheus metrics there (default host: 127.0.0.1)', socketAddress);

export function registerService(program: Command) {
  command(program, 'init', 'Look at the project and write a pawl.yaml for it', 'pawl init')
    .option('--repo <dir>', 'the project, in a git repository', '.')
    .option('--page <paths...>', 'the pages to measure (default: /)')
    .action(async (options) => (await import('../init/index.ts')).init(options));

  withRepository(command(program, 'doctor', 'Name what is missing, and how to get it', 'pawl doctor')).action(
    async (options) => (await import('../doctor/index.ts')).doctor(options),
  );

  asWorker(command(program, 'up', 'Run the inbox, a worker, and the embedded Temporal server with its UI', 'pawl up'))
    .option('--port <n>', "the inbox's port (default: 7295, or a free one)", wholeNumber(0, 65_535))
    .option('--listen-all', "in a container: listen on every interface, for a port published on the host's loopback")
    .action(async ({ port, listenAll, ...options }) =>
      (await import('../serve.ts')).serve({ ...options, inbox: { port, listenAll } }),
    );

  asWorker(
    command(program, 'worker', 'Run a worker', 'TEMPORAL_ADDRESS=127.0.0.1:7233 pawl worker --queues pawl-measure'),
  ).action(async (options) => (await import('../serve.ts')).serve(options));

  command(program, 'health', 'Exit with 0 if a worker is at work and in touch with Temporal', 'pawl health 9464')
    .argument('<[host:]port>', 'where the worker serves its metrics', socketAddress)
    .action(async (address) => (await import('../../workers/health.ts')).checkHealth(address));

  command(program, 'gc', 'Free the space of old runs; what waits or works stays', 'pawl gc --older-than 7d --dry-run')
    .option('--older-than <span>', 'remove what ended longer ago than this', '30d')
    .option('--dry-run', 'only say what would be removed')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../gc.ts')).gc(options));
}
