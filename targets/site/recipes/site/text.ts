import { isUtf8 } from 'node:buffer';

export interface Text {
  /** Without a byte order mark. */
  text: string;
  /** False for an unknown legacy encoding, read a byte a character: it can be edited in place, but not copied elsewhere. */
  isUnicode: boolean;
  /** The bytes of an edited `text`, in the file's own encoding. */
  encode(text: string): Buffer;
}

const BOM = '\uFEFF';

function encodingOf(bytes: Buffer) {
  const start = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  if (start === 'fffe' || start === 'feff') return { name: 'utf16le', swapped: start === 'feff' } as const;
  return { name: isUtf8(bytes) ? 'utf8' : 'latin1', swapped: false } as const;
}

/** Reads a file so that writing it back gives the same bytes. */
export function decode(bytes: Buffer): Text {
  const { name, swapped } = encodingOf(bytes);
  const ordered = (buffer: Buffer) => (swapped ? Buffer.from(buffer).swap16() : buffer);
  const whole = ordered(bytes).toString(name);
  const mark = whole.startsWith(BOM) ? BOM : '';
  return {
    text: whole.slice(mark.length),
    isUnicode: name !== 'latin1',
    encode: (text) => ordered(Buffer.from(mark + text, name)),
  };
}

export const lineEndingOf = (text: string) => /\r\n|\n/.exec(text)?.[0] ?? '\n';

export const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\w\u0080-\uffff-]+/g) ?? [];
