import { createRequire } from 'node:module';
import { fold } from './fields.ts';

export const DAY_MS = 86_400_000;

/** The two differ where day and month could be either way round, or only the month is given. */
export interface When {
  earliest: number;
  latest: number;
}

const require = createRequire(import.meta.url);

/** Slow to load, and only a month written as a word needs them. */
function languages() {
  const { en, de, fr, es, pt, nl }: typeof import('chrono-node') = require('chrono-node');
  return [en, de, fr, es, pt, nl];
}

/** Those of the readings, each a year, a month and a day, that are in the calendar. */
function span(...readings: number[][]): When | undefined {
  const times = readings.flatMap(([year = 0, month = 0, day]) => {
    const time = Date.UTC(year, month - 1, day);
    return new Date(time).getUTCMonth() === month - 1 ? [time] : [];
  });
  return times.length > 0 ? { earliest: Math.min(...times), latest: Math.max(...times) } : undefined;
}

const months = (year: number, first: number, last = first) =>
  span([year, first, 1], [year, last, new Date(Date.UTC(year, last, 0)).getUTCDate()]);

/** The first date with a year in a text. */
export function dateIn(written: string): When | undefined {
  const text = written
    .slice(0, 200)
    .normalize('NFKC')
    .replace(/\p{Pd}/gu, '-');
  const numbers = (pattern: RegExp) => pattern.exec(text)?.slice(1).map(Number) ?? [];
  const iso = numbers(/(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/);
  const compact = numbers(/(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)/);
  if (iso.length > 0 || compact.length > 0) return span(iso.length > 0 ? iso : compact);

  const [, first, separator, second, last] = /(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)/.exec(text) ?? [];
  if (last) {
    const [a, b, year] = [Number(first), Number(second), Number(last.padStart(4, '20'))];
    // With dots the day comes first everywhere.
    return (separator === '.' && span([year, b, a])) || span([year, b, a], [year, a, b]);
  }
  if (!/\d{4}/.test(text)) return undefined;
  const named = languages()
    .flatMap((language) => language.parse(text).map(({ start, text }) => ({ start, text })))
    .filter(({ start, text }) => start.isCertain('month') && text.includes(String(start.get('year'))))
    .sort((a, b) => b.text.length - a.text.length)[0]?.start;
  if (named) {
    const [year, month] = [named.get('year') ?? 0, named.get('month') ?? 0];
    return named.isCertain('day') ? span([year, month, named.get('day') ?? 0]) : months(year, month);
  }
  const [year] = numbers(/\b((?:19|20)\d\d)\b/);
  const [quarter] = numbers(/\bQ([1-4])\b/i);
  const [month] = numbers(/\b\d{4}-(0[1-9]|1[0-2])\b/);
  if (!year) return undefined;
  return quarter ? months(year, 3 * quarter - 2, 3 * quarter) : months(year, month ?? 1, month ?? 12);
}

const DAYS: Record<string, number> = { d: 1, t: 1, w: 7, m: 30.5, q: 91.5, y: 365, j: 365, a: 365, jour: 1, sem: 7 };
const CYCLES: [RegExp, number][] = [
  [/^(semi|bi|half)[ -]?(annual|year)|^halbjahrlich/, 183],
  [/^(annual|yearly|jahrlich|annuel|every year)/, 365],
  [/^(quarterly|trimestriel|vierteljahrlich)/, 92],
  [/^(monthly|monatlich|mensuel)/, 31],
];

/** `180d`, `6 months`, `P1Y` or `quarterly`, in milliseconds. A bare number is days. */
export function cycleIn(written: string): number | undefined {
  const text = fold(written);
  const [, count, unit = 'd'] =
    /^(?:every |in |alle |dans |tous les |cada |p)?(\d+(?:\.\d+)?)(?:[ -]?(jour|sem|[dtwmqyja])|$)/.exec(text) ?? [];
  const days = count ? Number(count) * (DAYS[unit] ?? 1) : CYCLES.find(([word]) => word.test(text))?.[1];
  return days && days * DAY_MS;
}

export const showDay = (time: number) => new Date(time).toISOString().slice(0, 10);
