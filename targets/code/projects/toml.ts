import { parse } from 'smol-toml';
import { PawlError } from '../../../domain/reasons.ts';
import type { Files } from './project.ts';

export function readToml({ read }: Files, path: string): unknown {
  try {
    return parse(read(path));
  } catch (error) {
    throw new PawlError('bad-input', `${path} cannot be read: ${(error as Error).message}`);
  }
}
