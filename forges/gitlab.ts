import { z } from 'zod';
import type { Forge, PullRequest } from './forge.ts';

const draftPrefix = 'Draft: ';

const MergeRequest = z.object({
  iid: z.int(),
  web_url: z.string(),
  title: z.string(),
  state: z.string(),
  draft: z.boolean().default(false),
  source_project_id: z.int().nullable(),
  target_project_id: z.int(),
});

const asPullRequest = ({ iid, web_url, title, state, draft }: z.infer<typeof MergeRequest>): PullRequest => ({
  number: iid,
  url: web_url,
  title,
  open: state === 'opened',
  draft,
});

/** GitLab carries out a line of a description such as `/ready` or `/label x`. A path is no such line. */
const withoutQuickActions = (text: string) => text.replace(/^\/(?=\w+(\s|$))/gm, '\\/');

export const gitlab: Forge = {
  hosts: /^gitlab\./,
  tokenVariables: () => ['GITLAB_TOKEN'],
  gitUser: 'oauth2',
  filesAt: '-/blob',
  draftPrefix,
  connect({ root, path }, token, api) {
    const project = `${root}/api/v4/projects/${encodeURIComponent(path)}`;
    const call = api(`${project}/merge_requests`, { authorization: `Bearer ${token}` });
    return {
      async list({ head, base }) {
        const query = new URLSearchParams({ source_branch: head, target_branch: base, state: 'all' });
        const found = MergeRequest.array().parse(await call('GET', `?${query}`));
        // A fork may have a branch of the same name.
        return found.filter((each) => each.source_project_id === each.target_project_id).map(asPullRequest);
      },
      async openDraft({ head, base, title, body }) {
        const request = {
          source_branch: head,
          target_branch: base,
          title: draftPrefix + title,
          description: withoutQuickActions(body),
        };
        return asPullRequest(MergeRequest.parse(await call('POST', '', request)));
      },
      close: (number) => call('PUT', `/${number}`, { state_event: 'close' }),
    };
  },
};
