import { headlineOf } from '../../domain/proposals/describe.ts';
import { type Citation, type Proposal, placeOf } from '../../domain/proposals/proposal.ts';
import { count } from '../../domain/text.ts';
import { spelt } from './diff.ts';
import type { View } from './evidence.ts';
import { badge, facts, folded, html, list } from './markup.ts';

const SHOWN_CITATIONS = 4;

/** A quote, among the lines around it where the page has them. */
export function citation({ passages }: Pick<View, 'passages'>, cited: Citation) {
  const place = placeOf(cited);
  const { firstLine, lines } = passages?.get(place) ?? { firstLine: cited.line, lines: cited.quote.split('\n') };
  const rows = lines.map((text, index) => {
    const row = html`<b>${firstLine + index}</b>${spelt(text)}\n`;
    return firstLine + index === cited.line ? html`<mark>${row}</mark>` : html`<span>${row}</span>`;
  });
  return html`<figure class="code numbered"><figcaption>${place}</figcaption><pre>${rows}</pre></figure>`;
}

export function proposalEvidence(view: View, { citations, details }: Proposal) {
  const quotes = citations.map((cited) => citation(view, cited));
  const rest = quotes.splice(SHOWN_CITATIONS);
  return [
    quotes,
    rest.length > 0 && folded(count(rest.length, 'more citation'), rest),
    details.length > 1 && folded(count(details.length, 'finding'), list('bullets', details)),
  ];
}

export const proposalCard = (view: View, proposal: Proposal) =>
  html`<article class="card stack">${facts(badge(proposal.type), html`<code>${proposal.id}</code>`, `importance ${proposal.importance}`)}<h3>${headlineOf(proposal)}</h3><p>${proposal.task}</p>${proposalEvidence(view, proposal)}</article>`;
