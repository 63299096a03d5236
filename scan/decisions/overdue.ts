import { posix } from 'node:path';
import type { Citation } from '../../domain/proposals/proposal.ts';
import type { Detected, Knowledge } from '../detector.ts';
import { cite } from '../read/files.ts';
import { cycleIn, DAY_MS, dateIn, showDay, type When } from './dates.ts';
import type { Field } from './fields.ts';
import { type DecisionRecord, stale } from './record.ts';

const WRITTEN =
  /^(date|datum|fecha|data|created( on| at)?|(decision|creation) date|date (proposed|created)|proposed( on)?|decided( on)?|date (de (la )?)?(decision|creation))$/;
const UPDATED = /^((last )?(updated|modified|revised)( on| at)?|last update|aktualisiert|(derniere )?mise a jour)$/;
const REVIEWED =
  /^((last )?reviewed( on| at)?|last review(ed)?( date)?|last verified|derniere (revision|revue)|letzte (uber)?prufung)$/;
const DUE =
  /^(next review( date| due)?|review (date|by|due|on|after)|revisit( by| on| date)?|nachste (uber)?prufung|wiedervorlage|(revision|revue) prevue|prochaine (revision|revue)|proxima revis(ion|ao)|prossima revisione|volgende (review|herziening))$/;
const CYCLE = /^review (cycle|in|interval|every|frequency|period|cadence)( days)?$/;
/** A "Review Date" this soon after the record's own says when it was reviewed, and not when it will be. */
const SAME_OCCASION_MS = 14 * DAY_MS;

type Dated = When & { citations: Citation[]; key?: string };
type Page = Pick<DecisionRecord, 'doc' | 'path' | 'fields' | 'status'>;

function datesUnder({ fields, doc }: Page, key: RegExp): (Dated & { key: string })[] {
  return fields.flatMap((field) => {
    const when = key.test(field.key) && dateIn(field.text);
    return when ? [{ ...when, key: field.key, citations: [cite(doc.file, field.line)] }] : [];
  });
}

const newest = (dates: (Dated | undefined)[]) =>
  dates.filter((date) => date !== undefined).sort((a, b) => b.latest - a.latest)[0];

/** The last day on which, by its own word, someone attended to the record. */
function lastAttended(record: Page): Dated | undefined {
  const inName = /\d{4}-\d\d-\d\d|^20\d{6}/.exec(posix.basename(record.path))?.[0];
  const implied = dateIn(
    /\d{4}/.test(record.status?.written ?? '') ? (/\S*\d.*/.exec(record.status?.written ?? '')?.[0] ?? '') : '',
  );
  const named = dateIn(inName ?? '');
  return newest([
    datesUnder(record, WRITTEN)[0] ?? (named && { ...named, citations: [] }),
    implied && { ...implied, citations: [] },
    ...datesUnder(record, UPDATED),
    ...datesUnder(record, REVIEWED),
  ]);
}

/** A date counts as passed only if every reading of it has. Where the readings disagree, the user is told. */
function hasPassed({ path }: Page, { earliest, latest }: When, after: number, { now, notice }: Knowledge) {
  const passed = (time: number) => time + after + DAY_MS < now;
  if (passed(earliest) && !passed(latest)) {
    notice(
      `${path} is stale if its date means ${showDay(earliest)}, but not if it means ${showDay(latest)}. Write it as YYYY-MM-DD.`,
    );
  }
  return passed(latest);
}

const showWhen = ({ earliest, latest }: When) => `${earliest === latest ? '' : 'no later than '}${showDay(latest)}`;

/** A review that is overdue by the page's own word. To update a doc is to review it, which does not hold of a decision. */
export function dueReview(record: Page, kind: 'record' | 'doc', knowledge: Knowledge) {
  const attended = lastAttended(record);
  const reviewed = datesUnder(record, REVIEWED);
  const settled = (kind === 'record' && newest([datesUnder(record, WRITTEN)[0], ...reviewed])) || attended;
  const fixed = datesUnder(record, DUE).filter(
    ({ key, latest }) => !settled || latest > settled.latest + (key === 'review date' ? SAME_OCCASION_MS : 0),
  );
  // In a doc's text, a cycle without a last review may be that of whatever the doc describes.
  const isOwn = (line: number) => kind === 'record' || reviewed.length > 0 || line < (record.doc.blocks[0]?.line ?? 0);
  const isCycle = ({ key, text }: Field) => CYCLE.test(key) || (DUE.test(key) && !dateIn(text) && cycleIn(text));
  const cycle = record.fields.find((field) => isCycle(field) && isOwn(field.line));
  const length = cycle && cycleIn(cycle.text);
  if (cycle && !length)
    knowledge.notice(`${record.path}:${cycle.line} has a review cycle that pawl cannot read. Write it as 180d.`);
  const cyclic =
    cycle && length && settled
      ? {
          earliest: settled.earliest + length,
          latest: settled.latest + length,
          citations: [...settled.citations, cite(record.doc.file, cycle.line)],
        }
      : undefined;
  const due = newest(fixed) ?? cyclic;
  if (!due || !hasPassed(record, due, 0, knowledge)) return undefined;
  return { citations: due.citations, title: `The review of ${record.path} was due ${showWhen(due)}` };
}

export function overdueReview(record: DecisionRecord, knowledge: Knowledge): Detected[] {
  const due = record.status?.is !== 'retired' && dueReview(record, 'record', knowledge);
  if (!due) return [];
  const task = `Review ${record.path}. Note the review in it, or draft a record that supersedes it.`;
  return [stale(record, 50, due.citations, due.title, task)];
}

function verbOf({ key = '' }: Dated): string {
  if (UPDATED.test(key)) return 'was last updated';
  return REVIEWED.test(key) ? 'was last reviewed' : 'is dated';
}

export async function leftOpen(record: DecisionRecord, knowledge: Knowledge): Promise<Detected[]> {
  const { status, path } = record;
  if (status?.is !== 'open') return [];
  const dated = lastAttended(record);
  const unread = !dated && record.fields.find(({ key, text }) => WRITTEN.test(key) && /\d/.test(text));
  if (unread)
    knowledge.notice(
      `${path}:${unread.line} has a date that pawl cannot read, so its last commit counts. Write it as YYYY-MM-DD.`,
    );
  const changed = dated ? undefined : await knowledge.history.lastChanged(path);
  const since = dated ?? (changed ? { earliest: changed, latest: changed, citations: [] } : undefined);
  if (!since || !hasPassed(record, since, knowledge.config.openFor, knowledge)) return [];
  const title = `${path} still says "${status.written.slice(0, 40)}"; it ${dated ? verbOf(dated) : 'was last changed'} ${showWhen(since)}`;
  const task = `Decide ${path}: accept it, reject it, or draft a record that supersedes it.`;
  return [stale(record, 40, [status.citation, ...since.citations], title, task)];
}
