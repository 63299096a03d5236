/** Masking a shorter value, such as `1` or `true`, would garble output and protect nothing. */
const SHORTEST = 6;

const spellings = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret.toWellFormed()),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
  // Output is also read line by line, where a key of several lines never shows whole.
  ...secret.split('\n').map((line) => line.trim()),
];

export type Masker = ReturnType<typeof createMasker>;

export function createMasker() {
  let known: string[] = [];
  return {
    add(secrets: string[]) {
      const added = secrets.filter(({ length }) => length >= SHORTEST).flatMap(spellings);
      // Longest first, so that a secret which holds another leaves no rest.
      known = [...new Set([...known, ...added])]
        .filter(({ length }) => length >= SHORTEST)
        .sort((a, b) => b.length - a.length);
    },
    mask: (text: string) => known.reduce((masked, secret) => masked.replaceAll(secret, '***'), text),
    /** So many characters beside a cut may be part of a secret that is no longer recognised. */
    margin: () => known[0]?.length ?? 0,
  };
}
