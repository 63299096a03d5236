import { Command } from 'commander';
import { registerControl } from './commands/control.ts';
import { registerFuse } from './commands/fuse.ts';
import { registerLoop } from './commands/loop.ts';
import { registerPublish } from './commands/publish.ts';
import { registerReview } from './commands/review.ts';
import { registerScan } from './commands/scan.ts';
import { registerService } from './commands/service.ts';
import { registerShow } from './commands/show.ts';

export function createProgram(): Command {
  const program = new Command('pawl')
    .description('Agents propose, measurements judge, a fixed rule decides, you adopt.')
    .showHelpAfterError('(--help shows the usage)')
    .exitOverride();

  for (const register of [
    registerLoop,
    registerFuse,
    registerReview,
    registerScan,
    registerControl,
    registerPublish,
    registerShow,
    registerService,
  ])
    register(program);
  return program;
}
