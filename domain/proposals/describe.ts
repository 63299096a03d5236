import { sum } from '../lists.ts';
import { count } from '../text.ts';
import type { Proposal, ScanResult } from './proposal.ts';
import type { Queued } from './queued.ts';

export function describeRead({ documents, records, services, hosts, formats = {} }: ScanResult['read']): string {
  const kinds = Object.entries(formats).map(([format, amount]) => `${amount} ${format}`);
  return [
    `${count(documents, 'doc')} (${count(records, 'decision record')})`,
    `${count(services, 'service')}${kinds.length > 0 ? ` (${kinds.join(', ')})` : ''}`,
    count(hosts, 'host'),
  ].join(', ');
}

/** The files that a scan did not read, each with the cause. */
export const notRead = ({ unreadable, skipped = [] }: ScanResult): ScanResult['unreadable'] => [
  ...skipped.map(({ kind, files, example }) => ({
    path: files > 1 ? `${example} and ${files - 1} more` : example,
    reason: `pawl does not read ${kind}, and only searches them for names`,
  })),
  ...unreadable,
];

/** What a scan read, and all that it did not propose. */
export function describeScan(scan: ScanResult): string {
  const { read, proposals, overLimit, blocked, leftOut, muted = 0, unreadable, skipped = [] } = scan;
  const unread = unreadable.length + sum(skipped.map(({ files }) => files));
  const rest = [
    overLimit > 0 && `${overLimit} more over the limit`,
    leftOut > 0 && `${leftOut} left out as pending or decided`,
    muted > 0 && `${count(muted, 'finding')} muted`,
    blocked > 0 && `${count(blocked, 'finding')} blocked`,
    unread > 0 && `${count(unread, 'file')} not read`,
  ].filter(Boolean);
  return `${[`${count(proposals.length, 'proposal')} from ${describeRead(read)}`, ...rest].join('; ')}.`;
}

/** Its title, and how many findings it stands for. */
export const headlineOf = ({ title, findings }: Proposal) => (findings > 1 ? `${title} (${findings} findings)` : title);

/** The headline of a proposal that waits. */
export const questionOf = ({ proposal, undoneSince }: Queued) =>
  `${undoneSince ? `Approved on ${undoneSince.slice(0, 10)} and not done: ` : ''}${headlineOf(proposal)}`;
