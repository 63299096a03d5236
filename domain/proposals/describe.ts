import { count } from '../text.ts';
import type { Proposal, ScanResult } from './proposal.ts';

/** What a scan read, and all that it did not propose. */
export function describeScan({ read, proposals, overLimit, blocked, leftOut, unreadable }: ScanResult): string {
  const sources = [
    `${count(read.documents, 'doc')} (${count(read.records, 'decision record')})`,
    count(read.services, 'service'),
    count(read.hosts, 'host'),
  ];
  const rest = [
    overLimit > 0 && `${overLimit} more over the limit`,
    leftOut > 0 && `${leftOut} left out as pending or decided`,
    blocked > 0 && `${count(blocked, 'finding')} blocked`,
    unreadable.length > 0 && `${count(unreadable.length, 'file')} not read`,
  ].filter(Boolean);
  return `${[`${count(proposals.length, 'proposal')} from ${sources.join(', ')}`, ...rest].join('; ')}.`;
}

/** Its title, and how many findings it stands for. */
export const headlineOf = ({ title, findings }: Proposal) => (findings > 1 ? `${title} (${findings} findings)` : title);
