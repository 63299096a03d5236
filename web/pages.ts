import { hash } from 'node:crypto';
import { basename } from 'node:path';
import type { RunStatus } from '../domain/record.ts';
import { fusionOf, queuedOf } from '../domain/record.ts';
import { describeCounts, describePhase } from '../domain/status.ts';
import { count, firstLine, shortCommit } from '../domain/text.ts';
import { dailyRound, inboxOf } from '../platform/runs/records.ts';
import { candidateRows, patchOf } from '../report/html/candidates.ts';
import { proposalEvidence } from '../report/html/citations.ts';
import { offeredCandidate, type View } from '../report/html/evidence.ts';
import { gistOf } from '../report/html/gist.ts';
import { hurdles, votes } from '../report/html/judging.ts';
import { badge, type Content, facts, html, section } from '../report/html/markup.ts';
import { page } from '../report/html/page.ts';
import { htmlReport, kindOf } from '../report/html/report.ts';
import { timeOf } from '../report/html/time.ts';
import { laterProposals, severalForm, standingOf, tickBox, undoForm } from './proposals.ts';

/** Where the inbox's pages are, and Temporal's. */
export interface Places {
  /** With a slash at its end. */
  base: string;
  /** The start of the address of a workflow in Temporal's UI. */
  histories?: string;
}

const RECENT_RUNS = 10;
const LISTED_CHANGES = 20;

/**
 * Keeps the list of runs fresh, unless someone is using it. What waits never moves under a pointer: a change there is
 * only announced.
 */
const SCRIPT = `
const part = (id, page = document) => page.getElementById(id);
setInterval(async () => {
  if (document.hidden) return;
  const answer = await fetch('live').catch(() => undefined);
  part('gone').hidden = Boolean(answer?.ok);
  if (!answer?.ok) return;
  const [shown, fresh] = [part('live'), part('live', new DOMParser().parseFromString(await answer.text(), 'text/html'))];
  part('changed').hidden = fresh.dataset.waiting === part('changed').dataset.waiting;
  const inUse = shown.contains(document.activeElement) || [...shown.querySelectorAll('[type=text]')].some(({ value }) => value);
  if (!inUse && !shown.isEqualNode(fresh)) shown.replaceWith(fresh);
}, 3000);
`;

const digestOf = (runs: RunStatus[]) =>
  hash('sha256', JSON.stringify(inboxOf(runs).waiting.map(({ id, approval }) => [id, approval?.subject])));

const addressOf = ({ base }: Places, { id }: RunStatus, rest = '') => `${base}runs/${id}/${rest}`;

const historyLink = ({ histories }: Places, { workflowId }: RunStatus) =>
  histories && html`<a href="${histories}${encodeURIComponent(workflowId)}">History in Temporal</a>`;

/** Each form names what its reader saw, so a decision cannot land on anything newer. */
function decisionForms(places: Places, run: RunStatus) {
  if (run.approval?.state !== 'waiting') return undefined;
  const subject = html`<input type="hidden" name="subject" value="${run.approval.subject}">`;
  return html`<div class="controls"><form method="post" action="${addressOf(places, run, 'approve')}">${subject}<button class="primary" name="apply" value="yes">Approve and apply</button><button>Approve only</button></form><form method="post" action="${addressOf(places, run, 'reject')}">${subject}<input type="text" name="reason" maxlength="2000" placeholder="Reason to reject" aria-label="Reason to reject ${run.id}"><button class="bad">Reject</button>${run.workflow === 'proposal' && html`<button class="bad" name="mute" value="yes" title="Reject, and never raise this again">Mute</button>`}</form></div>`;
}

function steeringForms(places: Places, run: RunStatus) {
  if (run.outcome !== 'running') return undefined;
  const [signal, label] = run.phase === 'paused' ? ['resume', 'Resume'] : ['pause', 'Pause'];
  return html`<div class="controls"><form method="post" action="${addressOf(places, run, signal)}"><button>${label}</button></form>${
    run.workflow === 'evolve' &&
    html`<form method="post" action="${addressOf(places, run, 'hint')}"><input type="text" name="text" required maxlength="2000" placeholder="A hint for the next candidates" aria-label="A hint for ${run.id}"><button>Send hint</button></form>`
  }</div>`;
}

function waitingCard(places: Places, view: View, canSelect: boolean) {
  const { record } = view;
  const { id, repo, approval, candidates } = record;
  const { headline, lead, figures } = gistOf(record);
  const [queued, review] = [queuedOf(record), record.review];
  const fusion = fusionOf(record);
  const offered = offeredCandidate(record);
  const changes = candidates.filter((one) => one.verdict === 'kept' || one === offered);
  const applied = queued ? 'adds a task to pawl/tasks' : `writes ${shortCommit(approval?.subject ?? '')} to pawl/${id}`;
  return html`<article class="card stack" aria-label="${id}">${facts(
    queued && canSelect && tickBox(record),
    badge(record.outcome),
    html`<b>${basename(repo)}</b>`,
    kindOf(record),
    html`<a href="${addressOf(places, record)}">Report of ${id}</a>`,
    historyLink(places, record),
  )}<div><h3>${headline}</h3><p class="lead">${lead}</p></div>${[
    figures,
    queued && proposalEvidence(view, queued.proposal),
    review && [html`<p><b>${approval?.title}</b></p>`, votes(view, review), patchOf(view, record.reviewedPatch)],
    fusion && hurdles(fusion),
    candidateRows(view, changes.slice(-LISTED_CHANGES), { open: record.outcome === 'escalated' }),
    changes.length > LISTED_CHANGES &&
      facts(`The report has ${count(changes.length - LISTED_CHANGES, 'earlier change')}.`),
    decisionForms(places, record),
    facts(`Applying ${applied}. Nothing is merged.`, approval && `It waits until ${timeOf(approval.expiresAt)}.`),
  ]}</article>`;
}

function runRow(places: Places, run: RunStatus) {
  const { id, repo, outcome, approval, counts, failure, updatedAt } = run;
  return html`<div class="stack">${facts(
    badge(outcome === 'running' ? describePhase(run) : (standingOf(approval) ?? outcome)),
    html`<a href="${addressOf(places, run)}"><b>${id}</b></a>`,
    run.workflow === 'proposal' && approval?.title,
    basename(repo),
    describeCounts(counts),
    timeOf(updatedAt),
    approval?.branch && html`<code>${approval.branch}</code>`,
    outcome === 'running' && historyLink(places, run),
    failure && firstLine(failure.message),
    undoForm(places.base, run),
  )}${steeringForms(places, run)}</div>`;
}

/** The part of the inbox that refreshes itself. */
export function liveRuns(places: Places, runs: RunStatus[]) {
  const rows = (some: RunStatus[]) =>
    some.length > 0 && html`<div class="card rows">${some.map((run) => runRow(places, run))}</div>`;
  const ended = runs.filter(({ phase }) => phase === 'finished').sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  return html`<div id="live" data-waiting="${digestOf(runs)}">${[
    section('At work', rows(inboxOf(runs).running)),
    section('Ended lately', rows(ended.slice(0, RECENT_RUNS))),
  ]}</div>`;
}

/** `views` are those of the first runs that wait. `said` is the answer to the form that was just sent. */
export function inboxPage(places: Places, runs: RunStatus[], views: View[], damages: string[], said?: string): string {
  const { waiting, running } = inboxOf(runs);
  const held = running.filter(({ failure }) => failure);
  const otherwise = held.length > 0 ? `${count(held.length, 'run is', 'runs are')} held` : 'Nothing waits for you';
  const headline =
    waiting.length > 0 ? `${count(waiting.length, 'decision waits', 'decisions wait')} for you` : otherwise;
  const atWork = running.length - held.length;
  const lead =
    runs.length === 0
      ? html`There are no runs yet. <code>pawl demo</code> makes one.`
      : atWork > 0 && html`<a href="#live">${count(atWork, 'run is', 'runs are')} at work.</a>`;
  const { first, later } = dailyRound(waiting);
  const more = first.length - views.length;
  const canSelect = waiting.filter(({ workflow }) => workflow === 'proposal').length > 1;
  return page({
    title: headline,
    trail: 'Inbox',
    script: SCRIPT,
    body: [
      html`<div class="hero"><h1>${headline}</h1>${lead && html`<p class="lead">${lead}</p>`}${
        said && html`<p class="callout good" role="status">${said}</p>`
      }${damages.map((damage) => html`<p class="callout bad">${damage}</p>`)}</div>`,
      html`<div class="toasts" role="status"><p class="callout ask" id="changed" data-waiting="${digestOf(runs)}" hidden>What waits has changed. <a href="${places.base}">Reload</a></p><p class="callout bad" id="gone" hidden>pawl does not answer. Open the address that pawl up prints.</p></div>`,
      views.length > 0 &&
        html`<div class="waiting"><h2 class="unseen">Waiting</h2>${views.map((view) => waitingCard(places, view, canSelect))}${
          more > 0 &&
          html`<p class="note">And ${more} more, which move up as you decide. <code>pawl inbox</code> lists them all.</p>`
        }${laterProposals(places.base, later)}${canSelect && severalForm(places.base)}</div>`,
      liveRuns(places, runs),
    ],
  });
}

const back = ({ base }: Places) => html`<a href="${base}">Back to the inbox</a>`;

export const runPage = (places: Places, view: View) =>
  htmlReport(view, {
    trail: [back(places), historyLink(places, view.record)],
    controls:
      decisionForms(places, view.record) ?? steeringForms(places, view.record) ?? undoForm(places.base, view.record),
  });

/** Without `places`, the page gives no address away. */
export const refusalPage = (headline: string, why: Content, places?: Places) =>
  page({
    title: headline,
    trail: 'Inbox',
    body: html`<div class="hero"><h1>${headline}</h1><p class="lead">${why}</p><p>${places && back(places)}</p></div>`,
  });
