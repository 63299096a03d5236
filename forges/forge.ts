import { z } from 'zod';
import type { JsonApi } from './http.ts';

/** A repository on a forge. */
export interface Place {
  /** The forge's front page, without a trailing slash. */
  root: string;
  /** `owner/name`, or a longer path where groups nest. */
  path: string;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  open: boolean;
  draft: boolean;
}

export interface Branches {
  head: string;
  base: string;
}

/** All that pawl can do to a pull request. It cannot make one ready, let alone land it. */
export interface PullRequests {
  /** Those between these branches of this repository, in any state. */
  list(branches: Branches): Promise<PullRequest[]>;
  openDraft(request: Branches & { title: string; body: string }): Promise<PullRequest>;
  close(number: number): Promise<unknown>;
}

export interface Forge {
  /** The hosts that are known to run it. */
  hosts: RegExp;
  /** Where the worker's environment may hold a token for this host, best first. */
  tokenVariables(host: string): string[];
  /** The user name that goes with a token in git's HTTP protocol. */
  gitUser: string;
  /** What stands between a repository's address and a commit, in the address of a file. */
  filesAt: string;
  /** What makes a draft, where that is a matter of the title. */
  draftPrefix?: string;
  connect(place: Place, token: string, api: JsonApi): PullRequests;
}

/** GitHub's shape of a pull request, which Gitea took over. */
export const HubPullRequest = z
  .object({
    number: z.int(),
    html_url: z.string(),
    title: z.string(),
    state: z.string(),
    draft: z.boolean().default(false),
  })
  .transform(({ html_url, state, ...rest }): PullRequest => ({ ...rest, url: html_url, open: state === 'open' }));
