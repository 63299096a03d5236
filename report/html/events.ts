import type { EventCode, RunEvent } from '../../domain/events.ts';
import { count, firstLine } from '../../domain/text.ts';
import { badge, folded, html, list } from './markup.ts';
import { timeOf } from './time.ts';

const NOTABLE: EventCode[] = [
  'notice',
  'dropped',
  'gate-failed',
  'retry',
  'fallback',
  'exhausted',
  'ignored',
  'failed',
];
const SHOWN = 12;

/** A verdict's whole message is with its candidate. */
const row = ({ at, code, message, candidate }: RunEvent) =>
  html`${badge(code)}<p><small>${timeOf(at, 'second')}${candidate && ` #${candidate}`}</small>&ensp;${code === 'discarded' ? firstLine(message, 160) : message}</p>`;

const rows = (events: RunEvent[]) => list('notes', events.map(row));

/** Drops, fallbacks and the like in the open, and the whole log a click away. */
export function eventLog(events: RunEvent[]) {
  const notable = events.filter(({ code }) => NOTABLE.includes(code));
  const rest = notable.splice(SHOWN);
  return (
    events.length > 0 &&
    html`<div class="card stack">${rows(notable) || html`<p>Nothing was dropped, retried or replaced by a fallback.</p>`}${
      rest.length > 0 && folded(`${rest.length} more like these`, rows(rest))
    }${folded(`The whole log: ${count(events.length, 'event')}`, rows(events))}</div>`
  );
}
