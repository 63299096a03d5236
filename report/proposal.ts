import { correctionId, kindOfTask, nameOf, needsCorrection, Queued } from '../domain/gates.ts';
import { headlineOf } from '../domain/proposals/describe.ts';
import { placeOf } from '../domain/proposals/proposal.ts';
import type { RunRecord } from '../domain/record.ts';
import { proposalSection } from './scan.ts';
import { plain, section } from './text.ts';

/** Tells a list that holds this task from one that does not, however a person has reworded or ticked it. */
export const taskMark = (queued: Queued) => `<!-- pawl ${nameOf(queued)} ${queued.proposal.fingerprint} -->`;

/** One entry of a Markdown task list. */
export function taskItem(queued: Queued): string {
  const { proposal } = queued;
  const what = needsCorrection(queued)
    ? `${plain(headlineOf(proposal))}. Its correction is the proposal \`${correctionId(proposal.id)}\`.`
    : `${plain(proposal.task)} (${plain(headlineOf(proposal))})`;
  return [
    `- [ ] **${kindOfTask(queued)}** \`${proposal.id}\`: ${what} ${taskMark(queued)}`,
    ...proposal.citations.map((citation) => `  - ${plain(`${placeOf(citation)}: ${citation.quote}`)}`),
  ].join('\n');
}

export function proposalSections(record: RunRecord): string {
  const queued = Queued.safeParse(record).data;
  return section('Proposal', queued && proposalSection(queued.proposal));
}
