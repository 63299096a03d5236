import { sum } from '../../../../domain/lists.ts';
import { distance, overlap } from './boxes.ts';
import { spot } from './content.ts';
import { gone, without } from './multisets.ts';
import type { Control, Difference, Item, Look, Originals, Use } from './observation.ts';
import { describe, quote, report } from './wording.ts';

export function nameControl({ tag, id, text, classes }: Control): string {
  const selector = id ? `${tag}#${id}` : [tag, ...classes.split(' ').filter(Boolean).slice(0, 2)].join('.');
  return text ? `${quote(text)} (${selector})` : selector;
}

/**
 * The order in which to try controls: one of each family before a second of any, and links that need no script last.
 * Families in `tried`, on another viewport, count as having had a turn.
 */
export function rankControls(controls: Control[], tried: Control[]): Control[] {
  const turns = new Map(tried.map(({ family }) => [family, 0.5]));
  const ranked = controls.flatMap((control) => {
    const turn = turns.get(control.family) ?? 0;
    turns.set(control.family, turn + 1);
    if (control.plain && turn > 0) return [];
    return [{ control, rank: control.plain ? 0.9 : turn }];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ control }) => control);
}

/** How many controls may be tried to find so many that do something. */
export const mostTried = (wanted: number) => 3 * wanted;

/** A page below all of these loads several times as fast as a dashboard does. */
const LIGHT = { items: 200, rules: 1000, scriptCharacters: 200_000 };
const MORE_IF_LIGHT = 4;

/**
 * How many controls to use on the second screen. A light page can afford those that the first left out. This goes by
 * size and not by time, so that a verdict is the same on any machine.
 */
export function affordableControls({ items, rules, scripts }: Look, usual: number): number {
  const characters = sum(scripts.map(({ ran }) => ran.reduce((last, [, end]) => Math.max(last, end), 0)));
  const light = items.length <= LIGHT.items && rules.length <= LIGHT.rules && characters <= LIGHT.scriptCharacters;
  return light ? MORE_IF_LIGHT * usual : usual;
}

/** The index of the same control in another version of the page, where it may have a new tag or label; or -1. */
export function findControl(wanted: Control, controls: Control[]): number {
  const likeness = (control: Control) => {
    const same = (key: 'id' | 'text' | 'classes') => Number(wanted[key] !== '' && wanted[key] === control[key]);
    const marks = 4 * same('id') + 2 * same('text') + 2 * same('classes') + Number(overlap(wanted.box, control.box));
    const alike = marks + Number(wanted.tag === control.tag) / 2;
    return control.use === wanted.use && alike > 0 ? alike + 1 / (3 + distance(wanted.box, control.box)) : 0;
  };
  const scores = controls.map(likeness);
  const best = Math.max(0, ...scores);
  return best > 0 ? scores.indexOf(best) : -1;
}

/** What is new, and did not merely move to another place. */
export const appeared = (before: Item[], after: Item[]) =>
  without(without(after, before, spot), without(before, after, spot), ({ name }) => name);

/** What a visitor sees change, apart from the control's own hover and focus styles. */
export function visibleEffects(control: Control, before: Item[], after: Item[]): string[] {
  const subject = (item: Item) => (item.kind === 'picture' ? 'a picture' : describe(item));
  const changes = [
    ...appeared(before, after).map((item) => `shows ${subject(item)}`),
    ...appeared(after, before).map((item) => `hides ${subject(item)}`),
  ];
  const earlier = new Map(before.map((item) => [`${item.kind}${item.place}`, item]));
  const some = (test: (was: Item, is: Item) => boolean) =>
    after.some((item) => {
      const was = earlier.get(`${item.kind}${item.place}`);
      return was?.name === item.name && test(was, item);
    });
  const elsewhere = (item: Item) => !overlap(item.box, control.box);
  if (some((was, is) => was.kind === 'picture' && was.look !== is.look)) changes.push('redraws a picture');
  if (some((was, is) => was.kind === 'control' && elsewhere(was) && was.look !== is.look))
    changes.push('changes the value of a field');
  if (changes.length > 0) return changes;
  if (without(before, after, spot).length > 0) return ['reorders content'];
  return [
    ...(some((was, is) => distance(was.box, is.box) > 8) ? ['moves content'] : []),
    ...(some((was, is) => elsewhere(was) && was.look !== is.look) ? ['restyles content'] : []),
  ];
}

export function compareEffects(control: Control, originals: Originals<Use>, candidate: Use): Difference[] {
  const lost = gone(originals, candidate, ({ effects }) => effects ?? []);
  const lead = `${nameControl(control)} ${candidate.effects ? 'no longer' : 'is gone, and so no longer'}`;
  // Content that differs on each visit has no words in common, but must still appear.
  const silent = originals.every(({ items }) => items.length > 0) && candidate.items.length === 0;
  return report('broken', 'control', `The control ${lead}`, lost.length === 0 && silent ? ['shows anything'] : lost);
}
