import { basename } from 'node:path';
import { isDecided } from '../domain/proposals/queued.ts';
import type { RunStatus } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import { facts, folded, html } from '../report/html/markup.ts';

/** The form that every tick box belongs to, wherever it stands. */
const FORM = 'several';
const MOST_LISTED = 200;

export const standingOf = (approval: RunStatus['approval']) => (approval?.mute ? 'muted' : approval?.state);

/** Like a form of its own, a tick names what its reader saw. */
export const tickBox = ({ id, approval }: RunStatus) =>
  html`<label><input type="checkbox" form="${FORM}" name="chosen" value="${id} ${approval?.subject}" aria-label="Select ${id}"> Select</label>`;

export const undoForm = (base: string, { id, workflow, approval }: RunStatus) =>
  workflow === 'proposal' &&
  isDecided(approval) &&
  html`<form method="post" action="${base}runs/${id}/undo"><button aria-label="Undo ${id}">Undo</button></form>`;

/** The proposals beyond the day's first, a line each. */
export function laterProposals(base: string, later: RunStatus[]) {
  const rows = later
    .slice(0, MOST_LISTED)
    .map(
      (run) =>
        html`<div class="stack">${facts(tickBox(run), html`<a href="${base}runs/${run.id}/">${run.approval?.title}</a>`, basename(run.repo))}</div>`,
    );
  const summary = `${count(later.length, 'more proposal')}, which move up as you decide`;
  return later.length > 0 && folded(summary, html`<div class="card rows">${rows}</div>`);
}

export const severalForm = (base: string) =>
  html`<form class="card" id="${FORM}" method="post" action="${base}decisions" aria-label="The selected proposals"><b>Selected:</b><button class="primary" name="action" value="apply">Approve and apply</button><button class="bad" name="action" value="reject">Reject</button><button class="bad" name="action" value="mute">Mute</button></form>`;
