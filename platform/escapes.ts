import { stripVTControlCharacters } from 'node:util';

const BELL = '\x07';

/** Without colours and titles. Node searches for the end of each title anew, for minutes if none has one, so it gets one. */
export function withoutEscapes(text: string): string {
  const plain = stripVTControlCharacters(text + BELL);
  return plain.endsWith(BELL) ? plain.slice(0, -1) : plain;
}
