import { sum } from '../../../../domain/lists.ts';
import { distance, overlap } from './boxes.ts';
import { always, without } from './multisets.ts';
import type { Box, Difference, Item, Look, Originals } from './observation.ts';
import { quote, report, reportItems, wordsOf } from './wording.ts';

/** Pixels that anything may move, beyond the room that new or larger things take. */
const DRIFT = 24;
/** Characters of new text that labels and a skip link can account for. */
const MOST_NEW_TEXT = 400;
/** WCAG's ratio for body text. Above it, a loss of contrast harms nobody. */
const ENOUGH_CONTRAST = 4.5;
/** Below this many pixels a side, a picture is plausibly an ornament. */
const ORNAMENT = 48;
const MOST_PAIRINGS = 250_000;

/** How the original's items map to the candidate's. */
export interface Match {
  pairs: [Item, Item][];
  lost: Item[];
  added: Item[];
  /** What the original changes or moves by itself. */
  restless: Set<Item>;
}

/** A picture may get a new file and format, so it is known only by its order and its box. */
export const identity = ({ kind, name }: Item) => (kind === 'picture' ? kind : `${kind} ${name}`);

export const spot = ({ place, name }: Item) => `${place} ${name}`;

function pairUp(before: Item[], after: Item[]): [Item, Item][] {
  if (before.length === after.length || before.length * after.length > MOST_PAIRINGS) {
    return before.slice(0, after.length).map((item, index) => [item, after[index] as Item]);
  }
  const taken = new Set<Item>();
  return before
    .flatMap((a) => after.map((b): [Item, Item] => [a, b]))
    .sort(([a, b], [c, d]) => distance(a.box, b.box) - distance(c.box, d.box))
    .filter(([a, b]) => !taken.has(a) && !taken.has(b) && taken.add(a).add(b));
}

export function matchItems(originals: Originals<Item[]>, candidate: Item[]): Match {
  const steadyBy = (key: (item: Item) => string) => new Set(always(originals, (items) => items, key));
  const lasting = steadyBy(spot);
  const still = steadyBy((item) => JSON.stringify(item));
  const varying = originals.flatMap((items) => without(items, [...lasting], spot));

  const offered = Map.groupBy(candidate, identity);
  const pairs = [...Map.groupBy(originals[0], identity)].flatMap(([key, items]) =>
    pairUp(items, offered.get(key) ?? []),
  );
  const paired = new Set(pairs.flat());
  const unpaired = candidate.filter((item) => !paired.has(item));
  const near = (item: Item, others: Item[]) =>
    others.some(
      (other) => other.kind === item.kind && other.fontSize === item.fontSize && overlap(item.box, other.box),
    );
  // What differs on each visit, in one spot, may say anything, but something must be there.
  const emptied = (item: Item) => originals.every((items) => near(item, items)) && !near(item, candidate);
  return {
    pairs: pairs.filter(([item]) => lasting.has(item)),
    lost: originals[0].filter((item) => !paired.has(item) && (lasting.has(item) || emptied(item))),
    added: unpaired.filter((item) => !near(item, varying)),
    restless: new Set([...originals[0].filter((item) => !still.has(item)), ...varying]),
  };
}

/** Matches the items that `pick` takes from each visit. */
export const matchBy = <Seen>([first, ...rest]: Originals<Seen>, candidate: Seen, pick: (seen: Seen) => Item[]) =>
  matchItems([pick(first), ...rest.map(pick)], pick(candidate));

/** Text that was only split or joined anew has lost no word. */
function missingText(from: Item[], to: Item[]): Item[] {
  const texts = (items: Item[]) => items.filter(({ kind }) => kind === 'text');
  const tokens = ({ name }: Item) => name.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  const missing = new Set(without(texts(from).flatMap(tokens), texts(to).flatMap(tokens)));
  return texts(from).filter((item) => tokens(item).some((token) => missing.has(token)));
}

export function compareContent({ pairs, lost, added, restless }: Match): Difference[] {
  const steady = pairs.filter(([item]) => !restless.has(item));
  const where = (test: (before: Item, after: Item) => boolean) => steady.filter(([a, b]) => test(a, b)).map(([a]) => a);
  const fell = (before = 0, after = before, share = 0.8) => after < before * share;
  const differs = (before: number, after: number) => Math.abs(before - after) > Math.max(4, before * 0.1);
  const resized = (a: Box, b: Box) => differs(a.width, b.width) || differs(a.height, b.height);

  const newText = missingText(added, lost);
  const { reworded = [], removed = [] } = Object.groupBy(missingText(lost, added), (item) =>
    newText.some(({ box }) => overlap(box, item.box)) ? 'reworded' : 'removed',
  );
  const muchText = sum(newText.map(({ name }) => name.length)) > MOST_NEW_TEXT;
  const room = (side: 'width' | 'height') =>
    DRIFT +
    sum(added.map(({ box }) => box[side] + DRIFT)) +
    sum(steady.map(([a, b]) => Math.max(0, b.box[side] - a.box[side])));
  const [across, down] = [room('width'), room('height')];
  // What something new has pushed off the end of its line may be anywhere on the next.
  const wrapped = (a: Box, b: Box) =>
    b.y > a.y + a.height / 2 && added.some(({ box }) => b.y > box.y && b.y < box.y + box.height + DRIFT);
  const moved = ({ box: a }: Item, { box: b }: Item) =>
    Math.abs(a.y - b.y) > down || (Math.abs(a.x - b.x) > across && !wrapped(a, b));

  const lostThings = lost.filter(({ kind }) => kind !== 'text');
  const fainter = where(
    (a, b) => fell(Math.min(a.contrast ?? 0, ENOUGH_CONTRAST), b.contrast) || fell(a.fontSize, b.fontSize, 0.7),
  );
  const recoloured = where((a, b) => a.kind === 'text' && a.look !== b.look);
  const blurred = where((a, b) => fell(a.density, b.density, 0.6));
  const rescaled = where((a, b) => a.kind === 'picture' && resized(a.box, b.box));
  const demoted = where(
    (a, b) => a.decorative === false && b.decorative === true && Math.min(a.box.width, a.box.height) >= ORNAMENT,
  );
  return [
    ...reportItems('broken', 'content', 'Text is no longer visible', removed),
    ...reportItems('unverified', 'wording', 'Text was reworded', reworded),
    ...reportItems('broken', 'content', 'Pictures, links or controls are no longer visible', lostThings),
    ...reportItems(muchText ? 'unverified' : 'noted', 'new-content', 'There is new text', newText),
    ...reportItems('broken', 'legibility', 'Text is fainter or smaller', fainter),
    ...reportItems('noted', 'colour', 'Text has other colours', recoloured),
    ...reportItems('broken', 'image', 'Pictures have too few pixels for the size that they are shown at', blurred),
    ...reportItems('broken', 'layout', 'Pictures are shown at another size', rescaled),
    ...reportItems('broken', 'layout', 'Content has moved', where(moved)),
    ...reportItems('unverified', 'label', 'Pictures are now marked as decoration', demoted),
  ];
}

/** What the original holds ready but out of sight, as in a dialog, may be shown by a control that nobody used. */
export function compareHidden(originals: Originals<Look>, candidate: Look): Difference[] {
  const nameOf = ({ name }: { name: string }) => name;
  const lasting = always(originals, ({ texts }) => texts);
  const hidden = without(lasting, originals[0].items.map(nameOf));
  const kept = new Set([...candidate.texts, ...candidate.labels.map(({ text }) => text)].flatMap(wordsOf));
  const dropped = hidden.filter((text) => wordsOf(text).some((word) => !kept.has(word))).map(quote);

  const before = always(originals, ({ unseenPictures }) => unseenPictures, nameOf);
  const after = candidate.unseenPictures;
  const shrunk = before.filter(({ width }, index) => {
    const left = after[index]?.width || Infinity;
    return before.length === after.length && left < Math.min(width / 4, 4 * ORNAMENT);
  });
  const removed = after.length < before.length ? without(before, after, nameOf) : [];
  const spoilt = [...removed, ...shrunk].map(nameOf);
  return [
    ...report('unverified', 'hidden-content', 'Text that was out of sight is no longer in the page', dropped),
    ...report('unverified', 'hidden-content', 'Pictures that were out of sight are gone or tiny', spoilt),
  ];
}
