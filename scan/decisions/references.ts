import { posix } from 'node:path';
import { nameKey } from '../names.ts';
import { linkTarget } from '../read/files.ts';
import type { Passage } from '../read/markdown.ts';
import { fold } from './fields.ts';
import { type DecisionRecord, stemOf } from './record.ts';

const NUMBERED =
  /^\W*(?:(?:m?adr|decision|record|dr|rfc)s?\W{0,3}(\d{1,5})|(0\d{1,4})|(\d{1,5})(?=\W*$|[,.] ))\b(?:\.md)?/;
const SEPARATOR = /^\W*(?:(?:and|und|et) )?/;
/** A file's name, with or without its ending, or an id such as `net-3`. */
const NAME = /^[\w./-]*[\d_-][\w./-]*\w|^[\w./-]+\.md\b/;

type Found = DecisionRecord[] | undefined;

const withoutId = (text: string) => text.replace(/^\W*(\d{4}-\d\d-\d\d\W*)?([a-z]+\W?)?\d+\W+/i, '');

/** All that a record may be called, other than by its number. */
function namesOf({ path, title, fields }: DecisionRecord): string[] {
  const [stem, heading] = [stemOf(path), title?.text ?? ''];
  const undated = stem.replace(/^\d{4}-?\d\d-?\d\d\W*/, '');
  const ids = [undated, heading].map((text) => /^[a-z]+(?:[-_][a-z]+)?[-_]?\d+/i.exec(text)?.[0] ?? '');
  const given = fields.filter(({ key }) => key === 'id').map(({ text }) => text);
  return [...new Set([stem, undated, withoutId(stem), withoutId(heading), ...ids, ...given].map(nameKey))].filter(
    (key) => /\p{L}/u.test(key),
  );
}

/**
 * Finds the records that are named at the very start of a text: "the caching rule of ADR 3" names none. It gives the
 * records that each reference fits.
 */
export function referenceFinder(records: DecisionRecord[]) {
  const byPath = Map.groupBy(records, ({ path }) => path.toLowerCase());
  const byNumber = Map.groupBy(records, ({ number }) => number);
  const byName = Map.groupBy(
    records.flatMap((record) => namesOf(record).map((name) => ({ name, record }))),
    ({ name }) => name,
  );
  const folderOf = ({ path }: DecisionRecord) => posix.dirname(path);
  const named = (text: string): Found => byName.get(nameKey(text))?.map(({ record }) => record);
  const atPath = (path: string): Found => byPath.get(path.toLowerCase()) ?? named(stemOf(path));

  /** Folders that use each other's numbers each count for themselves. Otherwise they hold one series. */
  function numbered(number: number, from: DecisionRecord): Found {
    const all = byNumber.get(number) ?? [];
    const near = all.filter((record) => folderOf(record) === folderOf(from));
    const rivals = new Set(from.number === undefined ? [] : byNumber.get(from.number)?.map(folderOf));
    return near.length > 0 ? near : all.filter((record) => !rivals.has(folderOf(record)));
  }

  function first(text: string, { links }: Passage, from: DecisionRecord): { length: number; found: Found } | undefined {
    const link = links.find(
      (each) => fold(each.text) && text.replace(/^m?adr:? (?!\d)/, '').startsWith(fold(each.text)),
    );
    if (link) {
      const path = linkTarget(from.path, link.url);
      return path ? { length: text.indexOf(fold(link.text)) + fold(link.text).length, found: atPath(path) } : undefined;
    }
    const [name = ''] = NAME.exec(text) ?? [];
    const [whole, ...digits] = NUMBERED.exec(text) ?? [];
    const byFile = name.length > (whole?.length ?? 0) && atPath(posix.join(folderOf(from), name));
    if (byFile) return { length: name.length, found: byFile };
    if (whole) return { length: whole.length, found: numbered(Number(digits.find(Boolean)), from) };
    return named(text) && { length: text.length, found: named(text) };
  }

  return function referencesIn(written: string, passage: Passage, from: DecisionRecord): DecisionRecord[][] {
    const text = written.replace(SEPARATOR, '');
    const reference = first(text, passage, from);
    if (!reference) return [];
    // A remark in brackets may stand between two references.
    const rest = text.slice(reference.length).replace(/^ \([^)]*\)/, '');
    return [reference.found?.filter((record) => record !== from) ?? [], ...referencesIn(rest, passage, from)];
  };
}
