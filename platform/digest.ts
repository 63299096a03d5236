import { createHash, hash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

/** Reading a small file in one blocking call is several times faster than streaming it. */
const SMALL_BYTES = 2 ** 20;

export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  if (statSync(path).size <= SMALL_BYTES) hash.update(readFileSync(path));
  else await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

/** Enough to name a file by. */
export const shortDigest = (text: string) => hash('sha256', text).slice(0, 12);
