import { readFile, stat } from 'node:fs/promises';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../../platform/files.ts';
import { decode, Unreadable } from './files.ts';

export const MOST_INPUT_BYTES = 50_000_000;
const MOST_NODES = 500_000;

/** Parsed, a text of little but brackets would fill the worker's memory. */
export function withinLimit(json: string): string {
  if (json.split(/[[{]/, MOST_NODES + 2).length <= MOST_NODES + 1) return json;
  throw new Unreadable(`it has more than the limit of ${MOST_NODES} objects and lists`);
}

/** Reads a JSON file that the user named. A fault in it stops the scan: without it, the result is not what was asked for. */
export async function readInput<Value>(
  path: string,
  parse: (text: string, modifiedAt: number) => Value,
): Promise<Value> {
  try {
    const stats = await unlessMissing(stat(path));
    if (!stats?.isFile()) throw new Unreadable('there is no such file');
    if (stats.size > MOST_INPUT_BYTES) throw new Unreadable(`it is larger than ${MOST_INPUT_BYTES / 1e6} MB`);
    return parse(withinLimit(decode(await readFile(path))), stats.mtimeMs);
  } catch (error) {
    throw error instanceof Unreadable ? new PawlError('bad-input', `${path} cannot be read: ${error.message}.`) : error;
  }
}
