import { createHash } from 'node:crypto';

const LONGEST_DOWNLOAD_MS = 30 * 60_000;

export interface Checksum {
  algorithm: 'sha256' | 'md5';
  hex: string;
}

async function get(url: string, method = 'GET'): Promise<Response> {
  const response = await fetch(url, { method, signal: AbortSignal.timeout(LONGEST_DOWNLOAD_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

export function verify(url: string, bytes: Uint8Array, { algorithm, hex }: Checksum) {
  const actual = createHash(algorithm).update(bytes).digest('hex');
  if (actual !== hex) throw new Error(`the ${algorithm} checksum of ${url} is ${actual}, and should be ${hex}`);
}

/** A file's bytes, only if they have this checksum. */
export async function download(url: string, checksum: Checksum): Promise<Uint8Array> {
  const bytes = await (await get(url)).bytes();
  verify(url, bytes, checksum);
  return bytes;
}

/** The checksum that a maker publishes beside a file, as `FILE.sha256` or `FILE.md5`. */
export async function checksumBeside(url: string, algorithm: Checksum['algorithm']): Promise<Checksum> {
  const [hex = ''] = (await (await get(`${url}.${algorithm}`)).text()).trim().toLowerCase().split(/\s/);
  return { algorithm, hex };
}

/** The checksum that Google Cloud Storage took when a file was uploaded. */
export async function checksumInBucket(url: string): Promise<Checksum> {
  const [, md5] = /md5=([\w+/=]+)/.exec((await get(url, 'HEAD')).headers.get('x-goog-hash') ?? '') ?? [];
  if (!md5) throw new Error(`${url} has no checksum`);
  return { algorithm: 'md5', hex: Buffer.from(md5, 'base64').toString('hex') };
}
