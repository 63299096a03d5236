import { inspect } from 'node:util';
import { PawlError } from '../domain/reasons.ts';
import { exitStatusOf } from './result.ts';
import { print } from './terminal.ts';

export function reportFailure(error: unknown) {
  const expected = error instanceof PawlError;
  print(`pawl: ${expected ? error.message : inspect(error)}`, process.stderr);
  process.exitCode = exitStatusOf(expected ? error.code : undefined);
}
