import { Argument, type Command, Option } from 'commander';
import { command, wholeNumber, withJson, withRepository } from '../options.ts';

const schedules = () => import('../schedule.ts');

export function registerPublish(program: Command) {
  const example = 'PAWL_ALLOW_PUBLISH=1 pawl publish p-3fa9c1d2e4';
  withJson(command(program, 'publish <id>', 'Open a draft pull request for what was approved', example))
    .option('--repo <dir>', 'the repository, if it has moved')
    .action(async (id, options) => (await import('../publish.ts')).publish(id, options));

  const schedule = command(program, 'schedule', 'Run scan --queue or evolve every day', 'pawl schedule create evolve');

  withRepository(command(schedule, 'create', 'Set a schedule', 'pawl schedule create scan --at 07:30'))
    .addArgument(new Argument('<job>', 'what to run').choices(['scan', 'evolve']))
    .option('--at <hh:mm>', 'the time of day (default: 06:00 for scan, 22:00 for evolve)')
    .addOption(new Option('--cron <expression>', 'in place of --at, such as "0 6 * * MON"').conflicts('at'))
    .option('--time-zone <name>', "such as Europe/Berlin (default: this machine's)")
    .option('--iterations <n>', 'for evolve: try this many candidates', wholeNumber(1, 100_000))
    .option('--observed <[host=]file...>', 'for scan: snapshots, read anew each time')
    .option('--id <id>', "the schedule's id (default: made from the job and the project)")
    .option('--json', 'print JSON')
    .action(async (job, options) => (await schedules()).createSchedule(job, options));

  command(schedule, 'list', 'List the schedules', 'pawl schedule list --json', { isDefault: true })
    .option('--json', 'print JSON')
    .action(async (options) => (await schedules()).listSchedules(options));

  command(schedule, 'remove <id>', 'Remove a schedule', 'pawl schedule remove nightly').action(async (id) =>
    (await schedules()).removeSchedule(id),
  );
}
