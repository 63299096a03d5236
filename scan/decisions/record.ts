import { posix } from 'node:path';
import type { Citation } from '../../domain/proposals/proposal.ts';
import { MARKDOWN } from '../read/docs.ts';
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
  /** What it gives as its status, if that is no known word. */
  unknownStatus?: Passage;
}

const FOLDER = /(^|\/)([\w.]+[-_])?(adrs?|decisions?|decision[-_ ]?(records?|logs?)|entscheidungen)\//i;
const NAME = /^(\d{4}-?\d\d-?\d\d[-_ ])?(adr|madr|decision)[-_ ]?\d/i;
const NUMBER = /^(?:[a-z]+[-_ ]?)?(?!\d{4}-\d\d-\d\d)(\d{1,5})\b/i;
/** These have a status and end in a decision too, but nobody accepts or supersedes them. */
const OTHER_TYPE =
  /\b(report|runbook|plan|post-?mortem|incident|meeting|minutes|guide|how-?to|audit|research|journal|notes?|checklist|task|evidence)\b/i;
const OTHER_FOLDER =
  /(^|\/)([\w.]+[-_])?(reports?|runbooks?|plans?|specs|post-?mortems?|incidents?|meetings?|guides?|audits?|research|journals?|tasks|evidence)\//i;
const NOT_A_RECORD =
  /^(readme|_?index|toc|changelog|contributing)\b|^(\w*\d+[-_ ])?(m?adr[-_ ]?)?(template|vorlage)\b|[-_.]template(\.\w+)?$/i;
const TEMPLATE_FOLDER = /(^|\/)[._]?(templates?|examples?|samples?)\//i;
export const DECISION = /^(\d+\.? )?(the )?(decision|entscheidung|decisao|decisione)\b/;
const STATUS_KEY = /^((adr|decision|current) )?(status|statut|etat|estado|stato|state)$/;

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

/** A record's file name without its ending; or its folder's name, where each record has a folder. */
export const stemOf = (path: string) =>
  posix.basename(path.replace(/\/(readme|index)\.\w+$/i, '')).replace(MARKDOWN, '');

function numberOf(path: string, title: Passage | undefined, fields: Field[]): number | undefined {
  const undated = stemOf(path)
    .replaceAll('_', '-')
    .replace(/^(\d{4}-\d\d-\d\d|20\d{6})\W*/, '');
  const id = fields.find(({ key }) => /^(id|adr|number|adr (id|number))$/.test(key))?.text.trim();
  const [digits] = [undated, title?.text, id].flatMap((text = '') => NUMBER.exec(text)?.[1] ?? []);
  return digits ? Number(digits) : undefined;
}

export function readRecords(docs: Doc[], files: Files, globs: string[]): DecisionRecord[] {
  const configured = matcher(globs);
  return docs.flatMap((doc) => {
    const { path } = doc.file;
    const name = /\d/.test(stemOf(path)) ? stemOf(path) : posix.basename(path);
    if (NOT_A_RECORD.test(name) || (TEMPLATE_FOLDER.test(path) && !configured(path))) return [];
    const headings = doc.blocks.filter(({ kind }) => kind === 'heading');
    const [title] = headings;
    const named = configured(path) || NAME.test(name) || NAME.test(title?.text ?? '');
    const placed = named || FOLDER.test(path);
    if (!placed && (OTHER_FOLDER.test(path) || !headings.some(({ text }) => DECISION.test(fold(text))))) return [];
    const fields = fieldsOf(doc, files);
    const type = fields.find(({ key, line }) => /^(doc(ument)? )?(type|kind)$/.test(key) && line < (title?.line ?? 0));
    if (!named && (OTHER_TYPE.test(type?.text ?? '') || (!placed && OTHER_TYPE.test(title?.text ?? '')))) return [];
    const status = statusOf(doc, fields);
    const unknownStatus = status ? undefined : fields.find(({ key }) => STATUS_KEY.test(key));
    const number = numberOf(path, title, fields);
    return placed || status ? [{ doc, path, number, title, fields, status, unknownStatus }] : [];
  });
}

const NOT_CARRIED_OUT =
  /\b(parked|deferred|postponed|paused|on hold|pending|planned|not (yet|implemented|deployed))\b/i;

/** It is accepted, and its status does not add that it is still to be carried out. */
export const isCarriedOut = ({ status }: DecisionRecord) =>
  status?.is === 'accepted' && !NOT_CARRIED_OUT.test(status.written);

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
