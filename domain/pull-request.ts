import { z } from 'zod';
import { RepoLocation } from './approval.ts';
import { runIdOf } from './inputs.ts';
import type { Queued } from './proposals/queued.ts';
import type { RunRecord } from './record.ts';

export interface PullRequestFacts {
  /** Those that the pull request carries, oldest first. */
  commits: { commit: string; summary: string }[];
  remote: string;
  branch: string;
  subdir: string;
  configFile?: string;
  /** The commands that built and proved a fusion. */
  proof: string[];
}

/** The Markdown of a pull request. */
export interface PullRequestTexts {
  proposalDocument(queued: Queued, record: RunRecord, folder: string): string;
  resultBody(record: RunRecord, facts: PullRequestFacts): string;
  withWarning(body: string, warning?: string): string;
}

export const PublishInput = z.strictObject({
  /** The approved run or proposal. */
  id: z
    .string()
    .min(1)
    .refine((id) => runIdOf(id) === id, 'is not the id of a run'),
  ...RepoLocation.shape,
});
