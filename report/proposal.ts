import { headlineOf } from '../domain/proposals/describe.ts';
import { correctionId, kindOfTask, nameOf, needsCorrection, type Queued } from '../domain/proposals/queued.ts';
import type { RunRecord } from '../domain/record.ts';
import { queuedOf } from '../domain/record.ts';
import { placeLink, proposalSection } from './scan.ts';
import { plain, section } from './text.ts';

/** Tells a list that holds this task from one that does not, however a person has reworded or ticked it. */
export const taskMark = (queued: Queued) => `<!-- pawl ${nameOf(queued)} ${queued.proposal.fingerprint} -->`;

/** One entry of a Markdown task list. */
export function taskItem(queued: Queued): string {
  const { proposal } = queued;
  const headline = headlineOf(proposal);
  const [what, more] = needsCorrection(queued)
    ? [headline, `Its correction is the proposal ${correctionId(proposal.id)}.`]
    : [proposal.task, headline];
  // The list is in `.pawl/`, one below the project's folder.
  const notes = [
    plain(more),
    ...proposal.citations.map((citation) => `${placeLink(citation, '../')}: ${plain(citation.quote)}`),
  ];
  return [
    `- [ ] **${kindOfTask(queued)}** \`${proposal.id}\`: ${plain(what)} ${taskMark(queued)}`,
    ...notes.map((note) => `  - ${note}`),
  ].join('\n');
}

export function proposalSections(record: RunRecord): string {
  const queued = queuedOf(record);
  return section('Proposal', queued && proposalSection(queued.proposal));
}
