import type { Command } from 'commander';
import { command, withJson } from '../options.ts';

const control = () => import('../control.ts');

export function registerControl(program: Command) {
  const decision = (base: Command) =>
    withJson(base)
      .option('--reason <text>', 'why, for the record')
      .option('--by <name>', 'who decides (default: your login name)')
      .option('--subject <id>', 'decide only if this commit or fingerprint is what waits');

  decision(
    command(
      program,
      'approve <id...>',
      'Approve what one or more runs offer',
      'pawl approve evolve-20270102-3fa9c1 --apply',
    ),
  )
    .option('--apply', 'also write it to a pawl/* branch of the repository')
    .option('--repo <dir>', 'the repository, if it has moved since the run (default: where it was, or else here)')
    .action(async (ids, options) => (await control()).decide('approve', ids, options));

  decision(
    command(
      program,
      'reject <id...>',
      'Reject what one or more runs offer',
      'pawl reject evolve-20270102-3fa9c1 --reason "Too large"',
    ),
  )
    .option('--mute', 'for a proposal: never raise its subjects again, whatever the evidence, in any clone')
    .action(async (ids, options) => (await control()).decide('reject', ids, options));

  withJson(
    command(program, 'undo <id>', 'Take back a decision or a mute; the proposal waits again', 'pawl undo p-3fa9c1d2e4'),
  ).action(async (id, options) => (await control()).undo(id, options));

  command(program, 'pause <id>', 'Let a run begin no further step', 'pawl pause nightly').action(async (id) =>
    (await control()).pause(id),
  );

  command(
    program,
    'hint <id> <text>',
    'Tell the builders of the next candidates something',
    'pawl hint nightly "Try the fonts"',
  ).action(async (id, text) => (await control()).hint(id, text));

  withJson(
    command(program, 'resume <id>', 'Go on with a paused or interrupted run, and follow it', 'pawl resume nightly'),
  ).action(async (id, options) => (await control()).resume(id, options));

  withJson(command(program, 'cancel <id>', 'End a run for good; its record stays', 'pawl cancel nightly')).action(
    async (id, options) => (await control()).cancel(id, options),
  );
}
