/** No shorter text can be looked for. */
export const SEED = 6;

export type Span = [start: number, end: number];

interface Seed {
  needle: string;
  /** The place in `needle` of this seed's last character. */
  last: number;
  least: number;
}

/** A hash of the last `SEED` characters: five bits for each, so that older ones are shifted out. */
const roll = (hash: number, code: number) => ((hash << 5) ^ code) & 0x3fffffff;

export type Finder = ReturnType<typeof createFinder>;

/** Finds many needles, or long enough pieces of them, in one pass: it looks up short seeds, and extends each hit. */
export function createFinder() {
  const seeds = new Map<number, Seed[]>();
  const known = new Map<string, number>();

  /** The longest piece of the seed's needle that the text has around `at`. */
  function extend(text: string, at: number, { needle, last }: Seed): Span {
    let [start, end] = [at + 1, at + 1];
    const shift = last - at;
    while (start > 0 && text[start - 1] === needle[start - 1 + shift]) start--;
    while (end < text.length && text[end] === needle[end + shift]) end++;
    return [start, end];
  }

  return {
    /** `piece` is the length from which a part of the needle counts. */
    add(needle: string, piece = needle.length) {
      const least = Math.min(needle.length, piece);
      if (least < SEED || (known.get(needle) ?? Infinity) <= least) return;
      known.set(needle, least);
      const own = new Map<number, number>();
      // At this distance, every piece that counts holds a whole seed.
      for (let last = needle.length - 1; last >= SEED - 1; last -= least - SEED + 1) {
        let hash = 0;
        for (let at = last - SEED + 1; at <= last; at++) hash = roll(hash, needle.charCodeAt(at));
        // Of a seed that repeats only the first is kept, or a run of zeros would take quadratic time.
        own.set(hash, last);
      }
      for (const [hash, last] of own) {
        if (!seeds.has(hash)) seeds.set(hash, []);
        seeds.get(hash)?.push({ needle, last, least });
      }
    },

    isEmpty: () => known.size === 0,

    find(text: string): Span[] {
      const spans: Span[] = [];
      for (let at = 0, hash = 0, covered = 0; at < text.length; at++) {
        hash = roll(hash, text.charCodeAt(at));
        const candidates = at < covered ? undefined : seeds.get(hash);
        if (!candidates) continue;
        for (const seed of candidates) {
          const [start, end] = extend(text, at, seed);
          if (end - start < seed.least) continue;
          spans.push([start, end]);
          covered = Math.max(covered, end);
        }
      }
      return spans;
    },
  };
}
