import { Command, CommanderError } from 'commander';
import { registerControl } from './commands/control.ts';
import { registerFuse } from './commands/fuse.ts';
import { registerLoop } from './commands/loop.ts';
import { registerPublish } from './commands/publish.ts';
import { registerReview } from './commands/review.ts';
import { registerScan } from './commands/scan.ts';
import { registerService } from './commands/service.ts';
import { registerShow } from './commands/show.ts';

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

// A reader that has seen enough, such as `head`, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else (await import('./failure.ts')).reportFailure(error);
}
