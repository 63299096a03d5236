import { describeScan, headlineOf } from '../domain/proposals/describe.ts';
import { type Proposal, placeOf } from '../domain/proposals/proposal.ts';
import type { RunRecord } from '../domain/record.ts';
import { scanOf } from '../domain/record.ts';
import { blocks, plain, section, table } from './text.ts';

export const proposalSection = (proposal: Proposal) =>
  blocks(
    `### ${plain(headlineOf(proposal))}`,
    `\`${proposal.id}\` · ${proposal.type} · importance ${proposal.importance}`,
    plain(proposal.task),
    proposal.details.length > 1 && proposal.details.map((detail) => `- ${plain(detail)}`).join('\n'),
    table(
      ['Where', 'Quote'],
      proposal.citations.map((citation) => [placeOf(citation), citation.quote]),
    ),
  );

export function scanSections(record: RunRecord): string {
  const scan = scanOf(record);
  if (!scan) return '';
  const unread = scan.unreadable.map(({ path, reason }) => [path, reason]);
  return blocks(
    section('Proposals', plain(describeScan(scan)), ...scan.proposals.map(proposalSection)),
    section('Files that could not be read', unread.length > 0 && table(['File', 'Cause'], unread)),
  );
}
