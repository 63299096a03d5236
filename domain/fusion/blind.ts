/** How drafts are shown to a judge: without authors, and twice, so that a pick owed to place or bulk shows. */

/** A label names a place in one showing, not a draft. */
export const labelAt = (place: number) => `draft-${String.fromCharCode(97 + place)}`;

/** A shuffled order, and a second one in which every draft has another place. One draft has one order. */
export function ordersOf<Draft>(drafts: Draft[], random: () => number): Draft[][] {
  const first = drafts
    .map((draft) => ({ draft, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ draft }) => draft);
  if (first.length < 2) return [first];
  const second = first.toReversed();
  // Reversing leaves the middle one where it was.
  if (second.length % 2 === 1) second.push(...second.splice((second.length - 1) / 2, 1));
  return [first, second];
}

const isAdded = (line: string) => line.startsWith('+') && !line.startsWith('+++ ');
const FILLER = /^\+\s*(?:$|\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|$)|<!--|--\s)/;
const LEAST_PADDING = { lines: 10, characters: 400 };

/** Leaves out a patch's new comments and blank lines where they outweigh its new code, in lines or in length. */
export function withoutPadding(patch: string): string {
  const lines = patch.split('\n');
  const filler = lines.filter((line) => FILLER.test(line));
  const code = lines.filter((line) => isAdded(line) && !FILLER.test(line));
  const outweighs = (weight: (lines: string[]) => number, least: number) =>
    weight(filler) >= least && weight(filler) > weight(code);
  const padded =
    code.length > 0 &&
    (outweighs(({ length }) => length, LEAST_PADDING.lines) ||
      outweighs((some) => some.join('').length, LEAST_PADDING.characters));
  return padded ? lines.filter((line) => !FILLER.test(line)).join('\n') : patch;
}

const SIGNATURE = /\b(?:by|authors?|authored|signed|i am|this is)\b|\/\/|\/\*|<!--|(?:^\+|\s)[#*]\s/i;

/** Matches any of these names as a whole word, the longest first. */
function patternFor(names: string[]): RegExp {
  const literals = names.toSorted((a, b) => b.length - a.length).map((name) => name.replace(/\W/g, '\\$&'));
  return new RegExp(`(?<![a-z0-9])(?:${literals.join('|') || '(?!)'})(?![a-z0-9])`, 'gi');
}

/**
 * Hides the names of agents, models and families in the lines that a patch adds. A plain word such as `main` may
 * just as well be code, so it is hidden only from where a comment or a signature begins.
 */
export function withoutAuthors(patch: string, names: string[]): string {
  const long = names.filter((name) => name.length > 2);
  const [any, unusual] = [patternFor(long), patternFor(long.filter((name) => /[^a-z]/i.test(name)))];
  return patch
    .split('\n')
    .map((line) => {
      if (!isAdded(line)) return line;
      const at = SIGNATURE.exec(line)?.index ?? line.length;
      return line.slice(0, at).replace(unusual, '[name]') + line.slice(at).replace(any, '[name]');
    })
    .join('\n');
}
