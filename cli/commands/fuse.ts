import type { Command } from 'commander';
import { type RunOptions, runCommand } from '../options.ts';

export function registerFuse(program: Command) {
  runCommand(
    program,
    'fuse <task>',
    'Have a panel draft one task, and prove the best draft',
    'pawl fuse "Fix the date parser" --test "npm test" --live ./smoke.sh',
  )
    .option('--test <command>', 'must fail before the change and pass after it (default: fusion.test)')
    .option('--live <command>', 'must pass against the winner; or journey:FILE (default: fusion.live)')
    .action(async (task: string, { test, live, ...options }: RunOptions & { test?: string; live?: string }) => {
      const { runWorkflow } = await import('../runs.ts');
      await runWorkflow('fuse', options, { input: { task, test, live } });
    });
}
