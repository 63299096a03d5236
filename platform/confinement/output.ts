import type { Readable } from 'node:stream';
import type { Masker } from './masker.ts';

const TAIL_BYTES = 2 ** 20;
const LINE_CHARACTERS = 2 ** 22;

/** Drains a stream, and returns a function that gives its last megabyte. */
export function keepTail(stream: Readable, masker: Masker): () => string {
  let chunks: Buffer[] = [];
  let bytes = 0;
  let total = 0;
  const tail = () => Buffer.concat(chunks).subarray(-TAIL_BYTES);
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    bytes += chunk.length;
    total += chunk.length;
    if (bytes > 8 * TAIL_BYTES || chunks.length > 4096) {
      chunks = [tail()];
      bytes = TAIL_BYTES;
    }
  });
  return () => masker.mask(tail().toString()).slice(total > TAIL_BYTES ? masker.margin() : 0);
}

/** Unlike `readline`, this never holds more than a bounded part of a line. */
export async function readLines(stream: Readable, masker: Masker, onLine: (line: string) => void) {
  const decoder = new TextDecoder();
  let line = '';
  const flush = () => {
    const masked = masker.mask(line.slice(0, LINE_CHARACTERS).replace(/\r$/, ''));
    onLine(line.length > LINE_CHARACTERS ? masked.slice(0, masked.length - masker.margin()) : masked);
    line = '';
  };
  for await (const chunk of stream) {
    for (const [index, part] of decoder.decode(chunk, { stream: true }).split('\n').entries()) {
      if (index > 0) flush();
      if (line.length <= LINE_CHARACTERS) line += part;
    }
  }
  if (line) flush();
}
