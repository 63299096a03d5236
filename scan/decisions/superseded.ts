import type { Detected, Knowledge } from '../detector.ts';
import { cite } from '../read/files.ts';
import { linesOf } from '../read/markdown.ts';
import { fold } from './fields.ts';
import { type DecisionRecord, stale } from './record.ts';
import { referenceFinder } from './references.ts';
import { REPLACED } from './status.ts';

const VERB = 'super[sc]ee?des|replaces|ersetzt(?! durch)|remplace(?! par)';
const KEY = new RegExp(`^(?:${VERB})$`);
const STATEMENT = new RegExp(
  `(?:^|[.,;(-] ?|\\bthis (?:adr|decision|record|document) )(?:this |it )?(?:${VERB})\\b:? (.*)`,
);
const PARTLY = /\b(part(s|ly|ial|ially)?|sections?|portions?|aspects?|only|except|teilweise|partiellement)\b|['’]s\b/;
const SUPERSEDED_BY = /^(super[sc]ee?ded|replaced) by$/;

/** What a record says that it supersedes whole. */
function claimsOf(record: DecisionRecord, referencesIn: ReturnType<typeof referenceFinder>) {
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
      referencesIn(rest, passage, record).map((fitting) => ({
        fitting,
        citation: cite(record.doc.file, passage.line),
      })),
    );
}

/** What a record superseded stays so when that record is superseded in turn. A rejected one never took effect. */
const tookEffect = ({ status }: DecisionRecord) =>
  status?.is === 'accepted' || (status?.is === 'retired' && REPLACED.test(fold(status.written)));

/** Records that say accepted although another supersedes them. */
export function supersededButAccepted({ records, notice }: Knowledge): Detected[] {
  const referencesIn = referenceFinder(records);
  return records.filter(tookEffect).flatMap((newer) =>
    claimsOf(newer, referencesIn).flatMap(({ fitting: [older, ...others], citation }) => {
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
