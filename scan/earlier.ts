import type { Finding, Proposal } from '../domain/proposals/proposal.ts';

/** A proposal that a person has approved or rejected. */
export type Decided = Pick<Proposal, 'id' | 'fingerprint'> & Partial<Proposal>;

/** What has been put before a person already. */
export interface Earlier {
  decided?: Decided[];
  /** The proposals that were approved, however long ago. */
  approved?: Proposal[];
  /** The ids that were asked about, and have no decision in force. */
  undecided?: string[];
  /** What is never to be proposed: the subject of a finding, of its cause or of its batch. */
  muted?: Pick<Finding, 'type' | 'subject'>[];
}

export const keyOf = (type: string, subject: string) => `${type} ${subject.toLowerCase()}`;
