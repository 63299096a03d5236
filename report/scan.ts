import { describeScan, headlineOf, notRead } from '../domain/proposals/describe.ts';
import { type Citation, type Proposal, placeOf } from '../domain/proposals/proposal.ts';
import type { RunRecord } from '../domain/record.ts';
import { scanOf } from '../domain/record.ts';
import { blocks, plain, section, table } from './text.ts';

/** A citation's place, as a link to its line. `folder` is the address of the project's files, with a slash at its end. */
export function placeLink(citation: Citation, folder?: string): string {
  const place = plain(placeOf(citation));
  if (folder === undefined || citation.snapshot !== undefined) return place;
  const path = citation.path.split('/').map(encodeURIComponent).join('/').replaceAll('(', '%28').replaceAll(')', '%29');
  // A rendered page has no lines. GitHub and GitLab show its source for the one word, Gitea for the other.
  const source = /\.(md|markdown|mdx)$/i.test(path) ? '?plain=1&display=source' : '';
  return `[${place}](${folder}${path}${source}#L${citation.line})`;
}

export const proposalSection = (proposal: Proposal, folder?: string) =>
  blocks(
    `### ${plain(headlineOf(proposal))}`,
    `\`${proposal.id}\` · ${proposal.type} · importance ${proposal.importance}`,
    plain(proposal.task),
    proposal.details.length > 1 && proposal.details.map((detail) => `- ${plain(detail)}`).join('\n'),
    [
      table(['Where', 'Quote'], []),
      ...proposal.citations.map((citation) => `| ${placeLink(citation, folder)} | ${plain(citation.quote)} |`),
    ].join('\n'),
  );

export function scanSections(record: RunRecord): string {
  const scan = scanOf(record);
  if (!scan) return '';
  const unread = notRead(scan).map(({ path, reason }) => [path, reason]);
  return blocks(
    section('Proposals', plain(describeScan(scan)), ...scan.proposals.map((proposal) => proposalSection(proposal))),
    section('Files that could not be read', unread.length > 0 && table(['File', 'Cause'], unread)),
  );
}
