// The forms in which programs print a value. Quoting, escaping, wrapping and colouring all leave its letters and digits
// as they are, so texts are compared by those alone. An encoding changes them, and is a spelling of its own.

const ESCAPES = new RegExp(
  [
    // A colour: a test runner's diff puts these inside a value.
    String.raw`\x1b\[[\d;]{0,30}m|\\(?:u001b|x1b|033)\[[\d;]{0,30}m`,
    String.raw`%(?:25)?[\da-f]{2}`,
    String.raw`\\(?:u[\da-f]{4}|x[\da-f]{2}|[0-3][0-7]{2}|[nrt])`,
    String.raw`&#?\w{1,6};`,
    String.raw`\b0x(?=[\da-f]{2}\b)`,
    // The offset in a line of `od` or `xxd`.
    String.raw`^0[\da-f]{6,7}:? `,
  ].join('|'),
  'gim',
);

const isLetterOrDigit = (code: number) => (code >= 48 && code <= 57) || (code >= 97 && code <= 122);

/** The letters and digits of a text in lower case, outside its escapes, and where each of them stands in it. */
export function lettersOf(text: string): { letters: string; places: Uint32Array } {
  const plain = text.replace(ESCAPES, ({ length }) => ' '.repeat(length));
  const [letters, places] = [Buffer.alloc(plain.length), new Uint32Array(plain.length)];
  let count = 0;
  for (let at = 0; at < plain.length; at++) {
    const code = plain.charCodeAt(at);
    const lower = code >= 65 && code <= 90 ? code + 32 : code;
    if (!isLetterOrDigit(lower)) continue;
    letters[count] = lower;
    places[count++] = at;
  }
  return { letters: letters.toString('latin1', 0, count), places };
}

/** Inside a longer text, as in a Basic login, a value has one of three spellings, whose ends depend on its neighbours. */
export const inBase64 = (bytes: Buffer) => [
  bytes.toString('base64'),
  ...[0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  ),
];

const alphanumeric = (text: string) => text.replace(/[^a-z\d]/gi, '').toLowerCase();

/** What `lettersOf` may find of a value. `width` is how many of those letters stand for one of its characters. */
export function spellingsOf(value: string): { letters: string; width: number }[] {
  const bytes = Buffer.from(value);
  const spelt = (width: number, ...texts: string[]) => texts.map((text) => ({ letters: alphanumeric(text), width }));
  return [
    ...spelt(1, value, lettersOf(value).letters, [...value].reverse().join('')),
    ...spelt(4 / 3, ...inBase64(bytes)),
    ...spelt(2, bytes.toString('hex')),
    ...spelt(2.5, bytes.join()),
  ];
}

/** A value in another script has few letters that `lettersOf` keeps, so these are looked for as they stand. */
export const literalsOf = (value: string) => [
  value,
  JSON.stringify(value).slice(1, -1),
  encodeURIComponent(value.toWellFormed()),
  value.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
];
