import { CommanderError } from 'commander';
import { createProgram } from './program.ts';

// A reader that has seen enough, such as `head`, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else (await import('./failure.ts')).reportFailure(error);
}
