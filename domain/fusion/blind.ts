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
const LEAST_PADDING = 10;

/** Leaves out a patch's new comments and blank lines where they outnumber its new code. */
export function withoutPadding(patch: string): string {
  const lines = patch.split('\n');
  const filler = lines.filter((line) => FILLER.test(line)).length;
  const code = lines.filter(isAdded).length - filler;
  const padded = filler >= LEAST_PADDING && filler > code && code > 0;
  return padded ? lines.filter((line) => !FILLER.test(line)).join('\n') : patch;
}

const SIGNATURE = /\b(?:by|authors?|authored|signed|i am|this is)\b|\/\/|\/\*|<!--|(?:^\+|\s)[#*]\s/i;

/**
 * Hides the names of agents, models and families in the lines that a patch adds. A plain word such as `main` may
 * just as well be code, so it is hidden only from where a comment or a signature begins.
 */
export function withoutAuthors(patch: string, names: string[]): string {
  const hide = (text: string, hidden: string[]) =>
    hidden.reduce((rest, name) => {
      const literal = name.replace(/[^\w]/g, '\\$&');
      return rest.replace(new RegExp(`(?<![a-z0-9])${literal}(?![a-z0-9])`, 'gi'), '[name]');
    }, text);
  const longestFirst = names.filter((name) => name.length > 2).sort((a, b) => b.length - a.length);
  const unusual = longestFirst.filter((name) => /[^a-z]/i.test(name));
  return patch
    .split('\n')
    .map((line) => {
      if (!isAdded(line)) return line;
      const at = SIGNATURE.exec(line)?.index ?? line.length;
      return hide(line.slice(0, at), unusual) + hide(line.slice(at), longestFirst);
    })
    .join('\n');
}
