import { z } from 'zod';

const Citation = z.object({
  path: z.string().min(1).max(1000),
  line: z
    .union([
      z.int().min(1),
      z
        .string()
        .regex(/^[1-9]\d{0,8}$/)
        .transform(Number),
    ])
    .describe('In the file after the change, from 1'),
  quote: z.string().max(2000).describe('The text at that line, exactly'),
});
export type Citation = z.infer<typeof Citation>;

/** A reviewer's reply. Bad evidence does not spoil it, or a dissent could be lost to a typing error. */
export const Vote = z.object({
  verdict: z.enum(['accept', 'reject', 'abstain']),
  reason: z.string().catch(''),
  evidence: z.array(Citation).max(20).catch([]),
});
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
  verdict: Vote.shape.verdict.nullable(),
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

/** Whether the quote begins at its line of this text. It may be part of the line, or run on; spacing is free. */
export function stands({ line, quote }: Citation, text: string): boolean {
  const wanted = squeezed(quote);
  const lines = text.split('\n').slice(line - 1, line - 1 + quote.trim().split('\n').length);
  const first = squeezed(lines[0] ?? '');
  if (wanted.length < SHORTEST_QUOTE) return wanted === first && /[\p{L}\p{N}]/u.test(wanted);
  const at = squeezed(lines.join('\n')).indexOf(wanted);
  return at >= 0 && at < first.length;
}
