import { basename } from 'node:path';
import { notRead } from '../../domain/proposals/describe.ts';
import { fusionOf, queuedOf, type RunRecord, type RunStatus, scanOf } from '../../domain/record.ts';
import { count } from '../../domain/text.ts';
import { describeSpend } from '../../domain/usage.ts';
import { behaviourFindings, screenshots } from './behaviour.ts';
import { candidateRows, draftColumns, patchOf } from './candidates.ts';
import { progressCharts } from './chart.ts';
import { proposalCard, proposalEvidence } from './citations.ts';
import { eventLog } from './events.ts';
import { isOffered, offeredCandidate, type View } from './evidence.ts';
import { gistOf } from './gist.ts';
import { hurdles, votes } from './judging.ts';
import { badge, type Content, capitalised, facts, folded, html, list, prose, section } from './markup.ts';
import { measurementSections } from './measurements.ts';
import { page } from './page.ts';
import { describeSpan, timeOf } from './time.ts';

const LISTED_LOSERS = 12;

const card = (content: Content) => content && html`<div class="card stack">${content}</div>`;

/** The command that starts a workflow is what people know it by. */
export const kindOf = ({ workflow }: RunStatus) => (workflow === 'experiment' ? 'try' : workflow);

function decision({ id, approval }: RunRecord) {
  if (!approval) return undefined;
  const { state, expiresAt, by, at, reason, branch } = approval;
  if (state === 'waiting')
    return html`<div class="callout ask"><p><b>It waits for you</b> until ${timeOf(expiresAt)}. Your repository is untouched.</p><div class="commands"><code>pawl approve ${id} --apply</code><code>pawl reject ${id}</code></div></div>`;
  return html`<div class="callout"><p><b>${capitalised(state)}</b>${by && ` by ${by}`}${at && ` on ${timeOf(at)}`}${reason ? `: ${reason}` : '.'}</p>${
    branch && html`<p>It is on the branch <code>${branch}</code>.</p>`
  }</div>`;
}

/** The sections on what a run offers, and the rows of what it does not. */
function candidateSections(view: View): { offered: Content; notKept?: Content } {
  const { candidates, workflow } = view.record;
  if (workflow === 'fuse') return { offered: section('The drafts', draftColumns(view)) };
  if (candidates.length === 1)
    return { offered: section('The change', candidateRows(view, candidates, { open: true })) };
  const rows = (some: typeof candidates = []) => candidateRows(view, some, { anchored: true });
  const { kept, escalated } = Object.groupBy(candidates, ({ verdict }) => verdict);
  const losers = candidates.filter((one) => !isOffered(one));
  const rest = losers.splice(LISTED_LOSERS);
  return {
    offered: [section('What was kept', rows(kept)), section('Left to you', rows(escalated))],
    notKept: [rows(losers), rest.length > 0 && folded(`${rest.length} more`, rows(rest))],
  };
}

function about(record: RunRecord) {
  const { repo, startCommit, reviewedCommit, bestCommit, bestRef, spend } = record;
  const fusion = fusionOf(record);
  const agents = Object.entries(spend).map(([agent, spent]) => `${agent}: ${describeSpend(spent)}`);
  const entries: [string, Content][] = [
    ['Project', html`<code>${repo}</code>`],
    ['Starting commit', startCommit && html`<code>${startCommit}</code>`],
    ['Reviewed commit', reviewedCommit && html`<code>${reviewedCommit}</code>`],
    ['Best commit', bestCommit && html`<code>${bestCommit}</code>`],
    ['Best ref', bestRef && html`<code>${bestRef.ref}</code> in <code>${bestRef.mirror}</code>`],
    ['Task', fusion && prose(fusion.task)],
    ['Fusion', fusion && `${fusion.mode}, on rung ${fusion.rung}, after ${count(fusion.repairRounds, 'repair round')}`],
    ['Agents', list('', agents)],
  ];
  return html`<dl>${entries.map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** From the start to the result, without the wait for a person. */
function workedSeconds({ startedAt, updatedAt, events, approval }: RunRecord): number {
  const wait = approval && events.find(({ code, candidate }) => code === 'waiting' && !candidate);
  return (Date.parse(wait?.at ?? updatedAt) - Date.parse(startedAt)) / 1000;
}

/** What the inbox adds to the report that it serves. */
interface Served {
  trail: Content;
  /** Takes the place of the commands. */
  controls: Content;
}

export function htmlReport(view: View, served?: Served): string {
  const { record } = view;
  const { id, repo, outcome, failure } = record;
  const { headline, lead, figures } = gistOf(record);
  const { total, baseline } = measurementSections(view);
  const { offered, notKept } = candidateSections(view);
  const behaviour = offeredCandidate(record)?.behaviour;
  const comparison = behaviour && card([screenshots(view, behaviour), behaviourFindings(view, behaviour)]);
  const [fusion, review] = [fusionOf(record), record.review];
  const [scan, queued] = [scanOf(record), queuedOf(record)];
  const proposals = scan?.proposals.map((proposal) => proposalCard(view, proposal));
  const unread = (scan ? notRead(scan) : []).map(({ path, reason }) => html`<code>${path}</code> ${reason}`);
  const context = facts(
    badge(outcome === 'running' ? record.phase : outcome),
    html`<b>${basename(repo)}</b>`,
    kindOf(record),
    timeOf(record.startedAt),
    workedSeconds(record) >= 1 && describeSpan(workedSeconds(record)),
  );
  return page({
    title: `${headline} · ${id}`,
    trail: [served?.trail, html`<code>${id}</code>`],
    body: [
      html`<div class="hero">${context}<h1>${headline}</h1>${lead && html`<p class="lead">${lead}</p>`}${figures}${served?.controls || decision(record)}</div>`,
      section('The cause', failure?.message.includes('\n') && card(prose(failure.message))),
      section('Every candidate', progressCharts(view)),
      section('The evidence', queued && card(proposalEvidence(view, queued.proposal))),
      section('Proposals', proposals),
      section('Files that could not be read', list('bullets', unread)),
      section('What the winner stood up to', fusion && card(hurdles(fusion))),
      section('The votes', review && votes(view, review)),
      section('The reviewed change', card(patchOf(view, record.reviewedPatch))),
      offered,
      section('Before and after', comparison),
      section('Every metric, measured afresh', card(total)),
      section('Not kept', notKept),
      section('Along the way', eventLog(record.events)),
      section('The baseline', card(baseline)),
      section('This run', card(about(record))),
    ],
  });
}
