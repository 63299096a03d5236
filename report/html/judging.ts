import type { Fusion, FusionStep } from '../../domain/fusion/result.ts';
import type { Review } from '../../domain/quorum/rule.ts';
import type { Ballot } from '../../domain/quorum/votes.ts';
import { describeIndependence, describeVote } from '../review.ts';
import { citation } from './citations.ts';
import type { View } from './evidence.ts';
import { badge, capitalised, facts, html, labelled, list, prose } from './markup.ts';

function ballot(view: View, cast: Ballot) {
  const { reviewer, lens, family, reason, evidence, falseEvidence } = cast;
  return html`<div class="card stack">${facts(badge(describeVote(cast)), html`<b>${reviewer}</b>`, `lens: ${lens}`, family)}${
    reason && prose(reason)
  }${evidence.map((cited) => citation(view, cited))}${labelled(
    'No evidence: this quote is not in the file',
    falseEvidence.map((cited) => citation({}, cited)),
  )}</div>`;
}

export const votes = (view: View, { ballots, independence }: Review) => [
  html`<div class="columns">${ballots.map((cast) => ballot(view, cast))}</div>`,
  html`<p class="note">${describeIndependence(independence)} pawl checked that the quotes stand, not that they support the votes.</p>`,
];

const hurdle = ({ step, result, message }: FusionStep) =>
  html`${badge(result)}<div><b>${capitalised(step)}</b>${prose(message)}</div>`;

export const hurdles = ({ hurdles: all = [] }: Fusion) => list('notes', all.map(hurdle));
