import type { Result } from 'lighthouse';
import type { Audit } from '../../../domain/audits.ts';
import { clip, printable } from '../../../domain/text.ts';
import { CATEGORIES } from './presets.ts';

const MOST_ITEMS = 50;
const LONGEST_TEXT = 500;
/** Lighthouse's own line between green and orange. */
const PASS = 0.9;

type Item = Audit['items'][number];

/** The fields that pawl reads from the many shapes of an audit's details. */
interface Detail {
  items?: Detail[] | Record<string, Detail>;
  subItems?: Detail;
  node?: Detail;
  url?: unknown;
  source?: { url?: unknown };
  sourceLocation?: { url?: unknown };
  selector?: unknown;
  snippet?: unknown;
  wastedBytes?: number;
  wastedMs?: number;
  explanation?: unknown;
  description?: unknown;
  reason?: unknown;
  cause?: unknown;
  label?: unknown;
  /** In a checklist: whether the check passed. */
  value?: unknown;
}

const children = (detail?: Detail) => Object.values(detail?.items ?? {});

const rows = (detail: Detail): Detail[] => (detail.items ? children(detail).flatMap(rows) : [detail]);

function toItem(row: Detail, origin: string): Item {
  const text = (value: unknown) =>
    typeof value === 'string' && value ? clip(printable(value.replaceAll(`${origin}/`, '/')), LONGEST_TEXT) : undefined;
  const node = row.node ?? row;
  const source = row.sourceLocation?.url ?? row.source?.url;
  const notes = [
    node.explanation,
    row.description,
    row.value === false && `Not met: ${row.label}`,
    ...[row, ...children(row.subItems)].map(({ reason, cause }) => reason ?? cause),
  ];
  return {
    url: text(row.url ?? source),
    selector: text(node.selector),
    snippet: text(node.snippet),
    wastedBytes: row.wastedBytes,
    wastedMs: row.wastedMs,
    note: text(notes.filter((note) => typeof note === 'string').join(' ')),
  };
}

/** The audits that a page did not pass, and always the one that names its largest paint. */
export function failingAudits(result: Result, page: string, origin: string): Audit[] {
  return CATEGORIES.flatMap((category) =>
    (result.categories[category]?.auditRefs ?? []).flatMap(({ id }) => {
      const audit = result.audits[id];
      if (!audit || ((audit.score ?? 1) >= PASS && id !== 'lcp-breakdown-insight')) return [];
      const items = children(audit.details as Detail | undefined)
        .flatMap(rows)
        .map((row) => toItem(row, origin))
        .filter((item) => Object.values(item).some((value) => value !== undefined))
        .slice(0, MOST_ITEMS);
      const savings = Object.fromEntries(
        Object.entries(audit.metricSavings ?? {}).flatMap(([metric, saved]) => (saved ? [[metric, saved]] : [])),
      );
      return { id, page, category, title: audit.title, displayValue: audit.displayValue || undefined, savings, items };
    }),
  );
}
