import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { PawlError, type ReasonCode } from '../domain/reasons.ts';

/**
 * A file that a user wrote, without a byte order mark and with `\n` line ends. Undefined if there is no such file.
 * `checkOwner` is told of the very file that is read, whatever its path leads to before or after.
 */
export async function readTextFile(
  path: string,
  mostBytes: number,
  code: ReasonCode,
  checkOwner?: (uid: number) => Promise<void>,
): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) return undefined;
  if (found.size > mostBytes) {
    const limit = mostBytes < 1e6 ? `${mostBytes / 1e3} kB` : `${mostBytes / 1e6} MB`;
    throw new PawlError(code, `${path} is larger than the limit of ${limit}.`);
  }
  await using file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  await checkOwner?.((await file.stat()).uid);
  const bytes = await file.readFile();
  if (!isUtf8(bytes) || bytes.includes(0)) throw new PawlError(code, `${path} is not in UTF-8. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}
