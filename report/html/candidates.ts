import type { Candidate } from '../../domain/candidate.ts';
import { describeThrottling } from '../../domain/measurement/describe.ts';
import { REASONS, type Reason } from '../../domain/reasons.ts';
import { clip, count, firstLine, shortCommit } from '../../domain/text.ts';
import { describeSpend } from '../../domain/usage.ts';
import { behaviourFindings } from './behaviour.ts';
import { diff } from './diff.ts';
import { isOffered, offeredFirst, type View } from './evidence.ts';
import { votes } from './judging.ts';
import { badge, capitalised, facts, html, labelled, prose } from './markup.ts';
import { changeTable, hasMoved, lighthouseLinks } from './measurements.ts';
import { describeSpan, timeOf } from './time.ts';

/** What all the candidates that were not kept share, so that a thousand of them open at once. */
const SHARED = { patchCharacters: 1_500_000, metricRows: 2000 };

const shareOf = ({ record }: View, candidate: Candidate, what: keyof typeof SHARED) =>
  isOffered(candidate) ? Infinity : Math.ceil(SHARED[what] / record.candidates.length);

export function patchOf(view: View, key: string | undefined, most = Infinity) {
  if (!key) return undefined;
  const excerpt = clip(view.patches.get(key) ?? '', most);
  const isCut = excerpt.includes('…\n') || excerpt.endsWith('…');
  return [diff(excerpt), facts(isCut && 'Shortened here', html`<a href="${view.link(key)}">The whole patch</a>`)];
}

function measured(view: View, candidate: Candidate) {
  const { comparison } = candidate;
  if (!comparison?.metrics.length) return undefined;
  const { metrics, samples, samplesKey, seconds, reports, throttling } = comparison;
  const most = shareOf(view, candidate, 'metricRows');
  const movedFirst = metrics.toSorted((a, b) => Number(hasMoved(b)) - Number(hasMoved(a)));
  const shown = metrics.length > most ? movedFirst.slice(0, most) : metrics;
  const taken = `${count(samples, 'sample')} in ${describeSpan(seconds)}`;
  return [
    changeTable(shown, view.samples.get(samplesKey ?? '')),
    facts(
      shown.length < metrics.length && `${shown.length} of ${metrics.length} metrics`,
      samplesKey ? html`<a href="${view.link(samplesKey)}">${taken}</a>` : taken,
      describeThrottling(throttling),
      ...lighthouseLinks(view, reports),
    ),
  ];
}

const costOf = ({ link }: View, { agent, spend, repairRounds, transcripts, change, at }: Candidate) =>
  facts(
    timeOf(at),
    change && html`<code>${shortCommit(change.commit)}</code>`,
    agent && `${agent}: ${describeSpend(spend)}`,
    repairRounds > 0 && count(repairRounds, 'repair round'),
    ...transcripts.map(
      (key, call) => html`<a href="${link(key)}">Transcript${transcripts.length > 1 && ` ${call + 1}`}</a>`,
    ),
  );

const isLong = ({ message }: Reason) => firstLine(message) !== message;

/** All that is known of a candidate, but for the line that names it. */
function candidateEvidence(view: View, candidate: Candidate) {
  const { reason, behaviour, escalation, review } = candidate;
  const decidedApart = escalation && escalation !== view.record.id;
  return [
    isLong(reason) && prose(reason.message),
    decidedApart && html`<p>It has a decision of its own: <code>pawl approve ${escalation} --apply</code></p>`,
    measured(view, candidate),
    behaviour && labelled('What the behaviour gate saw', behaviourFindings(view, behaviour)),
    review && labelled(`Review: ${review.outcome}`, [prose(review.message), votes(view, review)]),
    patchOf(view, candidate.change?.patch, shareOf(view, candidate, 'patchCharacters')),
    costOf(view, candidate),
  ];
}

const titleOf = ({ change, reason }: Candidate) => change?.summary ?? REASONS[reason.code];

const verdictOf = ({ verdict, reason }: Candidate) =>
  badge(verdict, verdict === 'discarded' || verdict === 'dropped' ? `${verdict}: ${reason.code}` : verdict);

/** A line each, which opens. With `anchored`, the chart can point at them. */
export const candidateRows = (view: View, candidates: Candidate[], { anchored = false, open = false } = {}) =>
  candidates.length > 0 &&
  html`<div class="card rows">${candidates.map(
    (candidate) =>
      html`<details${open && ' open'}><summary><span class="number">#${candidate.number}</span><span><b>${titleOf(candidate)}</b><span class="note">${capitalised(firstLine(candidate.reason.message))}</span></span>${verdictOf(candidate)}</summary><div class="stack"${
        anchored && html` id="c${candidate.number}"`
      }>${candidateEvidence(view, candidate)}</div></details>`,
  )}</div>`;

/** The drafts of a fusion side by side, the chosen one first. */
export const draftColumns = (view: View) =>
  view.record.candidates.length > 0 &&
  html`<div class="columns">${offeredFirst(view.record.candidates).map(
    (draft) =>
      html`<article class="card stack ${draft.verdict}">${facts(verdictOf(draft), `#${draft.number}`)}<div><h3>${titleOf(draft)}</h3><p class="note">${draft.agent}</p></div>${!isLong(draft.reason) && prose(draft.reason.message)}${candidateEvidence(view, draft)}</article>`,
  )}</div>`;
