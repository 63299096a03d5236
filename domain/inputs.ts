import { z } from 'zod';
import { PawlError } from './reasons.ts';

export const Iterations = z.int().min(1).max(100_000);

/** What every workflow is started with. Paths are on the repository's host. */
export const RunInput = z.strictObject({
  repo: z.string().min(1),
  config: z.string().min(1).optional(),
});
export type RunInput = z.infer<typeof RunInput>;

export const ExperimentInput = RunInput.extend({
  patch: z.string().min(1).optional(),
  ref: z.string().min(1).optional(),
  hypothesis: z.string().trim().min(1).max(20_000).optional(),
  /** Asks whether the change does harm, and offers nothing for approval. */
  ci: z.boolean().optional(),
}).refine(
  ({ patch, ref, hypothesis }) => [patch, ref, hypothesis].filter(Boolean).length === 1,
  'give exactly one of patch, ref and hypothesis',
);

export const EvolveInput = RunInput.extend({ iterations: Iterations.optional() });

/** The payload of the `hint` signal. */
export const Hint = z.strictObject({ text: z.string().trim().max(2000) });

export const describeIssues = (error: z.ZodError) =>
  error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new PawlError('bad-input', `The input is not valid: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

/** A workflow's id as the name of a folder and a branch. A schedule, for one, puts colons in its ids. */
export const runIdOf = (workflowId: string) => workflowId.replace(/[^\w.-]|^[.-]|\.(?=\.|lock$|$)/g, '_').slice(0, 200);
