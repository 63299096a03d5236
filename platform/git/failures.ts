import type { ExecaError } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { tail } from '../../domain/text.ts';

/** git exits with 128 for all that goes wrong, so only its words tell the machine's trouble from an answer. */
const PASSING = [
  /: (No space left on device|Disk quota exceeded|Input\/output error|Read-only file system|Stale file handle)/,
  /: (Too many open files|Cannot allocate memory|Resource temporarily unavailable)/,
  /Out of (diskspace|memory)|died of signal|early EOF|(couldn't|unable to|failed to) write /i,
  /\.lock': File exists|cannot lock references/,
];

/** A git that did not do its work. */
export class GitError extends Error {
  /** What git printed. */
  readonly said: string;
  /** It ran to its end, and would say the same again. */
  readonly isRefusal: boolean;
  readonly isMaxBuffer: boolean;

  constructor(command: string, { stderr, cwd, exitCode, signal, originalMessage, isMaxBuffer }: ExecaError) {
    const said = Buffer.from((stderr ?? '') as Uint8Array | string)
      .toString()
      .trim();
    const why = said || originalMessage || (signal ? `it was ended by ${signal}` : `it exited with ${exitCode}`);
    super(`git ${command} failed in ${cwd}: ${tail(why, 1000)}`);
    this.said = said;
    this.isRefusal = exitCode !== undefined && !isMaxBuffer && !PASSING.some((sign) => sign.test(said));
    this.isMaxBuffer = isMaxBuffer;
  }
}

/** Why git refused. Any other failure is thrown on, so that it is tried again and never passes for a finding. */
export function complaint(error: unknown): string {
  if (error instanceof GitError && error.isRefusal) return error.said;
  throw error;
}

/** pawl never fetches into the user's repository, so it cannot fill the gaps of a partial clone. */
export const missingObjects = (dir: string) =>
  new PawlError(
    'unsupported-repository',
    `${dir} is a partial clone that lacks objects which pawl must read. Use a clone made without --filter.`,
  );
