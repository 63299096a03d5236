import { z } from 'zod';
import { describeIssues, listUpTo } from '../domain/inputs.ts';
import { Citation, Finding } from '../domain/proposals/proposal.ts';
import { clip } from '../domain/text.ts';
import { parseJson } from '../platform/json.ts';
import { Unreadable } from './read/files.ts';
import { readInput } from './read/input.ts';

const MOST_FINDINGS = 10_000;

/** A finding from outside cites only the repository, and may leave the wording to pawl. */
const Offered = Finding.partial({ title: true, task: true }).extend({
  citations: listUpTo(Citation.omit({ snapshot: true }), 100).default([]),
});

export const Offer = z.object({ findings: listUpTo(Offered, MOST_FINDINGS) });

export const findingsOf = ({ findings }: z.infer<typeof Offer>): Finding[] =>
  findings.map(({ subject, title = subject, task = `Look into this: ${title}`, citations, ...rest }) => ({
    ...rest,
    subject,
    title,
    task,
    citations: citations.map((citation) => ({ ...citation, path: citation.path.replace(/^\.\//, '') })),
  }));

/** A list of findings, or `{ "findings": […] }`. */
function parseFindings(text: string, room: number): Finding[] {
  const value = parseJson(text);
  if (value === undefined) throw new Unreadable('it is not JSON');
  const { data, error } = Offer.safeParse(Array.isArray(value) ? { findings: value } : value);
  if (!data) throw new Unreadable(clip(describeIssues(error), 500));
  if (data.findings.length > room)
    throw new Unreadable(`with it, there are more than the limit of ${MOST_FINDINGS} findings`);
  return findingsOf(data);
}

/** The findings in other tools' JSON files, which are large enough to be read one at a time. */
export async function readFindings(paths: string[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const path of paths)
    findings.push(...(await readInput(path, (text) => parseFindings(text, MOST_FINDINGS - findings.length))));
  return findings;
}
