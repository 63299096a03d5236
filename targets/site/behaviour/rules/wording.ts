import type { Difference, Item } from './observation.ts';

const NAMED = 4;
const LONGEST_QUOTE = 80;

/** Cut between words, because the first half of a secret would escape masking. */
export const quote = (text: string) =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).replace(/[^\s'"(),;]*$/, '')}…` : text);

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

export function listed(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - NAMED;
  return distinct.slice(0, NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export const describe = ({ kind, name }: Item) => (kind === 'text' ? quote(name) : name);

type Severity = Difference['severity'];

/** One difference that names its subjects, or none if there are none. */
export function report(severity: Severity, kind: string, lead: string, subjects: string[]): Difference[] {
  return subjects.length > 0 ? [{ severity, kind, message: `${lead}: ${listed(subjects)}` }] : [];
}

/** The same about things on the page, which its picture outlines. */
export function reportItems(severity: Severity, kind: string, lead: string, items: Item[]): Difference[] {
  const boxes = items.map(({ box }) => box);
  return report(severity, kind, lead, items.map(describe)).map((found) => ({ ...found, boxes }));
}
