import { z } from 'zod';
import { PawlError } from './reasons.ts';
import { clip } from './text.ts';

const ISSUES_SHOWN = 5;
const LONGEST_ISSUE = 300;

/** A path or a ref. No file system takes a longer one, and no program takes a NUL. */
export const Name = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'holds a NUL character');

/** What a person asks for, in words. */
const Task = z.string().trim().min(1).max(20_000);

/** zod checks every item before it counts them, which for millions of bad ones takes gigabytes. */
export const listUpTo = <Item extends z.ZodType>(item: Item, most: number) =>
  z.preprocess((value) => (Array.isArray(value) ? value.slice(0, most + 1) : value), z.array(item).max(most));

export const Iterations = z.int().min(1).max(100_000);

/** What every workflow is started with. Paths are on the repository's host. */
export const RunInput = z.strictObject({
  repo: Name,
  config: Name.optional(),
});
export type RunInput = z.infer<typeof RunInput>;

export const ExperimentInput = RunInput.extend({
  patch: Name.optional(),
  ref: Name.optional(),
  hypothesis: Task.optional(),
  /** Asks whether the change does harm, and offers nothing for approval. */
  ci: z.boolean().optional(),
}).refine(
  ({ patch, ref, hypothesis }) => [patch, ref, hypothesis].filter(Boolean).length === 1,
  'give exactly one of patch, ref and hypothesis',
);

export const EvolveInput = RunInput.extend({ iterations: Iterations.optional() });

export const FuseInput = RunInput.extend({
  task: Task,
  test: Task.optional(),
  live: Task.transform((live) =>
    live.startsWith('journey:') ? { journey: live.slice('journey:'.length).trim() } : live,
  ).optional(),
});

export const ReviewInput = RunInput.extend({
  ref: Name.optional(),
  patch: Name.optional(),
  votes: Name.optional(),
  /** The agent or reviewer that made the change. */
  author: z.string().min(1).max(200).optional(),
  /** What the change is meant to do. */
  task: z.string().max(20_000).optional(),
}).refine(
  ({ ref, patch, votes }) => [ref, patch, votes].filter(Boolean).length === 1,
  'give exactly one of ref, patch and votes',
);
export type ReviewInput = z.infer<typeof ReviewInput>;

/** The payload of the `hint` signal. */
export const Hint = z.strictObject({ text: z.string().trim().max(2000) });

/** zod's message; but a limit is called one. */
export function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'too_big' || !issue.message.startsWith('Too big')) return issue.message;
  const limit = `the limit of ${issue.maximum}`;
  if (issue.origin === 'string') return `is longer than ${limit} characters`;
  return issue.origin === 'array' ? `has more than ${limit} items` : `is above ${limit}`;
}

/** Short whatever the input was, since it goes into events and failures. */
export function describeIssues({ issues }: z.ZodError): string {
  const shown = issues
    .slice(0, ISSUES_SHOWN)
    .map((issue) => clip([issue.path.join('.'), describeIssue(issue)].filter(Boolean).join(': '), LONGEST_ISSUE));
  return shown.concat(issues.length > shown.length ? `and ${issues.length - shown.length} more` : []).join('; ');
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new PawlError('bad-input', `The input is not valid: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

/** A workflow's id as the name of a folder and a branch. A schedule, for one, puts colons in its ids. */
export const runIdOf = (workflowId: string) => workflowId.replace(/[^\w.-]|^[.-]|\.(?=\.|lock$|$)/g, '_').slice(0, 200);
