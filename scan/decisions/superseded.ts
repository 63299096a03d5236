import { posix } from 'node:path';
import type { Detected, Knowledge } from '../detector.ts';
import { cite } from '../read/files.ts';
import type { Passage } from '../read/markdown.ts';
import { linesOf } from '../read/markdown.ts';
import { fold } from './fields.ts';
import { type DecisionRecord, linkTarget, stale } from './record.ts';
import { REPLACED } from './status.ts';

const VERB = 'super[sc]ee?des|replaces|ersetzt(?! durch)|remplace(?! par)';
const KEY = new RegExp(`^(?:${VERB})$`);
const STATEMENT = new RegExp(
  `(?:^|[.,;(-] ?|\\bthis (?:adr|decision|record|document) )(?:this |it )?(?:${VERB})\\b:? (.*)`,
);
const PARTLY = /\b(part(s|ly|ial|ially)?|sections?|portions?|aspects?|only|except|teilweise|partiellement)\b|['’]s\b/;
const REFERENCE = /^\W*(?:(?:m?adr|decision|record)s?\W{0,3}(\d{1,5})|(0\d{1,4})|(\d{1,5})(?=\W*$|[,.] ))\b(?:\.md)?/;
const SEPARATOR = /^\W*(?:(?:and|und|et) )?/;
const SUPERSEDED_BY = /^(super[sc]ee?ded|replaced) by$/;

type Reference = { path: string } | { number: number };

/** The records named at the very start of a text: "the caching rule of ADR 3" names none. */
function referencesIn(text: string, passage: Passage, from: DecisionRecord): Reference[] {
  const rest = text.replace(SEPARATOR, '');
  const link = passage.links.find(
    ({ text }) => fold(text) && rest.replace(/^m?adr:? (?!\d)/, '').startsWith(fold(text)),
  );
  const path = link && linkTarget(from, link.url);
  if (link)
    return path
      ? [{ path }, ...referencesIn(rest.slice(rest.indexOf(fold(link.text)) + fold(link.text).length), passage, from)]
      : [];
  const file = /^[\w./-]+\.md\b/.exec(rest)?.[0];
  if (file)
    return [
      { path: posix.join(posix.dirname(from.path), file) },
      ...referencesIn(rest.slice(file.length), passage, from),
    ];
  const [whole, ...digits] = REFERENCE.exec(rest) ?? [];
  return whole
    ? [{ number: Number(digits.find(Boolean)) }, ...referencesIn(rest.slice(whole.length), passage, from)]
    : [];
}

/** What a record says that it supersedes whole. */
function claimsOf(record: DecisionRecord) {
  const labelled = record.fields
    .filter(({ key }) => KEY.test(key))
    .map((field) => ({ passage: field, rest: fold(field.text) }));
  const lines = record.doc.blocks.filter(({ kind }) => kind === 'paragraph').flatMap(linesOf);
  const stated = [...lines, ...record.fields.filter(({ key }) => key === 'status')].map((passage) => ({
    passage,
    rest: STATEMENT.exec(fold(passage.text))?.[1] ?? '',
  }));
  return [...labelled, ...stated]
    .filter(({ passage, rest }) => rest && !PARTLY.test(fold(passage.text)))
    .flatMap(({ passage, rest }) =>
      referencesIn(rest, passage, record).map((reference) => ({
        reference,
        citation: cite(record.doc.file, passage.line),
      })),
    );
}

/** What a record superseded stays so when that record is superseded in turn. A rejected one never took effect. */
const tookEffect = ({ status }: DecisionRecord) =>
  status?.is === 'accepted' || (status?.is === 'retired' && REPLACED.test(fold(status.written)));

/** Records that say accepted although another supersedes them. */
export function supersededButAccepted({ records, notice }: Knowledge): Detected[] {
  const byPath = Map.groupBy(records, ({ path }) => path.toLowerCase());
  const byNumber = Map.groupBy(records, ({ path, number }) => `${posix.dirname(path)} ${number}`);
  const resolve = (from: DecisionRecord, reference: Reference) =>
    ('path' in reference
      ? byPath.get(reference.path.toLowerCase())
      : byNumber.get(`${posix.dirname(from.path)} ${reference.number}`)
    )?.filter((each) => each !== from) ?? [];

  return records.filter(tookEffect).flatMap((newer) =>
    claimsOf(newer).flatMap(({ reference, citation }) => {
      const [older, ...others] = resolve(newer, reference);
      if (others.length > 0)
        notice(
          `${newer.path}:${citation.line} supersedes a number that several records share. Link the one that it means.`,
        );
      if (older?.status?.is !== 'accepted' || others.length > 0) return [];
      if (older.fields.some(({ key, text }) => SUPERSEDED_BY.test(key) && /\d/.test(text))) return [];
      const title = `${older.path} still says "${older.status.written.slice(0, 40)}", but ${newer.path} supersedes it`;
      return [
        stale(
          older,
          65,
          [older.status.citation, citation],
          title,
          `Mark ${older.path} as superseded by ${newer.path}.`,
        ),
      ];
    }),
  );
}
