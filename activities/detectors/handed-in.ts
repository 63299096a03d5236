import { z } from 'zod';
import { describeIssues } from '../../domain/inputs.ts';
import { Citation, Finding } from '../../domain/proposals/proposal.ts';
import { clip } from '../../domain/text.ts';
import { Unreadable } from './read/files.ts';
import { readInput } from './read/input.ts';

const MOST_FINDINGS = 10_000;

/** A finding from outside cites only the repository, and may leave the wording to pawl. */
const Offered = Finding.partial({ title: true, task: true }).extend({
  citations: z
    .array(Citation.omit({ snapshot: true }))
    .max(100)
    .default([]),
});

export const Offer = z.object({ findings: z.array(Offered).max(MOST_FINDINGS) });

export const findingsOf = ({ findings }: z.infer<typeof Offer>): Finding[] =>
  findings.map(({ subject, title = subject, task = `Look into this: ${title}`, citations, ...rest }) => ({
    ...rest,
    subject,
    title,
    task,
    citations: citations.map((citation) => ({ ...citation, path: citation.path.replace(/^\.\//, '') })),
  }));

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Unreadable('it is not JSON');
  }
}

/** A JSON file of another tool's: a list of findings, or `{ "findings": […] }`. */
export const readFindings = (path: string) =>
  readInput(path, (text) => {
    const value = parseJson(text);
    const { data, error } = Offer.safeParse(Array.isArray(value) ? { findings: value } : value);
    if (data) return findingsOf(data);
    throw new Unreadable(clip(describeIssues(error), 500));
  });
