import { posix } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { Citation } from '../../domain/proposals/proposal.ts';
import { cite, type Files, matcher } from '../read/files.ts';
import type { Doc, Passage } from '../read/markdown.ts';
import { type Field, fieldsOf, fold } from './fields.ts';
import { type Status, statusIn } from './status.ts';

export interface DecisionRecord {
  doc: Doc;
  path: string;
  /** Two records may share one. */
  number?: number;
  title?: Passage;
  fields: Field[];
  status?: { is: Status; written: string; citation: Citation };
}

const FOLDER = /(^|\/)([\w.]+[-_])?(adrs?|decisions?|decision[-_ ]?(records?|logs?)|entscheidungen)\//i;
const NAME = /^(adr|madr|decision)[-_ ]?\d/i;
const NOT_A_RECORD =
  /^(readme|_?index|toc|changelog|contributing)\b|^(\w*\d+[-_ ])?(m?adr[-_ ]?)?(template|vorlage)\b|[-_.]template\.\w+$/i;
const TEMPLATE_FOLDER = /(^|\/)[._]?templates?\//i;
export const DECISION = /^(\d+\.? )?(the )?(decision|entscheidung|decisao|decisione)\b/;
const STATUS_KEY = /^((adr|decision|current) )?(status|statut|estado|stato|state)$/;

/** Of a history of statuses, the furthest counts. Only the first place that gives one is read: a later one is about something else. */
function statusOf(doc: Doc, fields: Field[]): DecisionRecord['status'] {
  const headings = doc.blocks.filter(({ kind }) => kind === 'heading');
  const sectionOf = (field: Field) => headings.findLast(({ line }) => line <= field.line);
  const given = fields.filter(({ key }) => STATUS_KEY.test(key));
  const first = given[0] && sectionOf(given[0]);
  const lines = given
    .filter((field) => sectionOf(field) === first)
    .map((field) => ({ field, is: statusIn(field.text) }));
  const [found] = (['retired', 'accepted', 'open'] as const).flatMap((status) =>
    lines
      .filter(({ is }) => is === status)
      .map(({ field }) => ({ is: status, written: field.text.trim(), citation: cite(doc.file, field.line) })),
  );
  return found;
}

export function readRecords(docs: Doc[], files: Files, globs: string[]): DecisionRecord[] {
  const configured = matcher(globs);
  return docs.flatMap((doc) => {
    const { path } = doc.file;
    const name = posix.basename(path);
    if (NOT_A_RECORD.test(name) || TEMPLATE_FOLDER.test(path)) return [];
    const headings = doc.blocks.filter(({ kind }) => kind === 'heading');
    const [title] = headings;
    const placed = configured(path) || FOLDER.test(path) || NAME.test(name) || NAME.test(title?.text ?? '');
    if (!placed && !headings.some(({ text }) => DECISION.test(fold(text)))) return [];
    const fields = fieldsOf(doc, files);
    const status = statusOf(doc, fields);
    const digits = /^(?:[a-z]+[-_ ]?)?(?!\d{4}-\d\d-\d\d)(\d{1,5})\b/i.exec(name.replaceAll('_', '-'))?.[1];
    return placed || status ? [{ doc, path, number: digits ? Number(digits) : undefined, title, fields, status }] : [];
  });
}

/** The path that a link in a record leads to, unless it leaves the repository. */
export function linkTarget({ path }: DecisionRecord, url: string): string | undefined {
  const target = URL.parse(url, `repository:/top/${path.split('/').map(encodeURIComponent).join('/')}`);
  if (target?.protocol !== 'repository:' || !target.pathname.startsWith('/top/')) return undefined;
  return unescapeUrl(target.pathname.slice('/top/'.length)).replace(/\/$/, '');
}

export const stale = (
  { path }: DecisionRecord,
  importance: number,
  citations: Citation[],
  title: string,
  task: string,
) => ({
  type: 'supersession' as const,
  subject: path,
  importance,
  citations,
  title,
  task,
});
