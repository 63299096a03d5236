import { Command } from 'commander';
import { registerControl } from './commands/control.ts';
import { registerPublish } from './commands/publish.ts';
import { registerRuns } from './commands/runs.ts';
import { registerScan } from './commands/scan.ts';
import { registerService } from './commands/service.ts';
import { registerShow } from './commands/show.ts';

export function createProgram(): Command {
  const program = new Command('pawl')
    .description('Agents propose, measurements judge, a fixed rule decides, you adopt.')
    .showHelpAfterError('(--help shows the usage)')
    .exitOverride();

  for (const register of [registerRuns, registerScan, registerControl, registerPublish, registerShow, registerService])
    register(program);
  return program;
}
