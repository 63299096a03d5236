import { z } from 'zod';
import { describeIssues, listUpTo } from '../inputs.ts';

const LineAsText = z.string().regex(/^[1-9]\d{0,8}$/);

const Citation = z.object({
  path: z.string().min(1).max(1000),
  line: z.union([z.int().min(1), LineAsText.transform(Number)]).describe('In the file after the change, from 1'),
  quote: z.string().max(2000).describe('The text at that line, exactly'),
});
export type Citation = z.infer<typeof Citation>;

const Verdict = z.enum(['accept', 'reject', 'abstain']);

const MOST_CITATIONS = 20;
const Evidence = listUpTo(Citation, MOST_CITATIONS);
const reason = z.string().catch('');

/** Bad evidence does not spoil a vote, or a dissent could be lost to a typing error. Its reason says what was void. */
function withoutBadEvidence(vote: unknown) {
  const given = z.looseObject({ reason, evidence: z.unknown() }).safeParse(vote).data;
  if (!given) return vote;
  const { error } = z.object({ evidence: Evidence.nullish() }).safeParse(given);
  if (!error) return given;
  return { ...given, evidence: [], reason: `Its evidence is void (${describeIssues(error)}). ${given.reason}` };
}

/** A reviewer's reply. */
export const Vote = z.preprocess(
  withoutBadEvidence,
  z.object({ verdict: Verdict, reason, evidence: Evidence.catch([]) }),
);
export type Vote = z.infer<typeof Vote>;

/** A reply that is cut short, or that votes both ways, is never a yes; but a no in it is still heard. */
export const garbledDissent = (output: string): Vote | undefined =>
  /verdict\W{1,8}reject/i.test(output)
    ? { verdict: 'reject', reason: 'It gave no valid reply, but its output holds a rejection.', evidence: [] }
    : undefined;

const label = z.string().trim().min(1).max(200);
/** Programs write what they do not know as null, or as an empty text. */
const ifKnown = z.preprocess((value) => value || undefined, label.optional()).optional();

/** Who votes. Two seats with one `reviewer` or one `model` are one voice. */
export const Seat = z.object({ reviewer: label, lens: label, model: ifKnown, family: ifKnown });
export type Seat = z.infer<typeof Seat>;

/** A vote after pawl has checked it. */
const CheckedVote = z.object({
  /** Null if the reply was missing or malformed. */
  verdict: Verdict.nullable(),
  reason: z.string(),
  /** Only citations that hold, and none at all if one of them is false. */
  evidence: z.array(Citation),
  falseEvidence: z.array(Citation),
});
export type CheckedVote = z.infer<typeof CheckedVote>;

export const noVote = (reason: string): CheckedVote => ({ verdict: null, reason, evidence: [], falseEvidence: [] });

export const Ballot = z.object({
  ...Seat.shape,
  ...CheckedVote.shape,
  model: z.string().optional(),
  byAuthor: z.boolean(),
});
export type Ballot = z.infer<typeof Ballot>;

/** Shorter than this, a quote would stand in almost any line. */
const SHORTEST_QUOTE = 3;

const squeezed = (text: string) => text.normalize().replace(/\s+/g, ' ').trim();

/** Tells whether a quote begins at its line of this text. It may be part of the line, or run on; spacing is free. */
export function standsIn(text: string): (citation: Citation) => boolean {
  const file = text.split('\n').map(squeezed);
  return ({ line, quote }) => {
    const wanted = squeezed(quote);
    const lines = file.slice(line - 1, line - 1 + quote.trim().split('\n').length);
    const first = lines[0] ?? '';
    if (wanted.length < SHORTEST_QUOTE) return wanted === first && /[\p{L}\p{N}]/u.test(wanted);
    const at = lines.filter(Boolean).join(' ').indexOf(wanted);
    return at >= 0 && at < first.length;
  };
}
