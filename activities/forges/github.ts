import { Octokit } from '@octokit/core';
import { type Forge, HubPullRequest } from './forge.ts';

const isCloud = (host: string) => host === 'github.com' || host.endsWith('.ghe.com');

/** Only GitHub Enterprise Server has its API below its front page. */
function apiOf(root: string): string {
  const { host } = new URL(root);
  return isCloud(host) ? `https://api.${host}` : `${root}/api/v3`;
}

export const github: Forge = {
  hosts: /^github\.|\.ghe\.com$/,
  // As in `gh`, a token for github.com goes to no server of anyone else's.
  tokenVariables: (host) =>
    isCloud(host) ? ['GH_TOKEN', 'GITHUB_TOKEN'] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitUser: 'x-access-token',
  connect({ root, path }, auth, send) {
    const [owner = '', repo = ''] = path.split('/');
    const { request } = new Octokit({ auth, baseUrl: apiOf(root), userAgent: 'pawl', request: { fetch: send } });
    return {
      async find({ head, base }) {
        const query = { head: `${owner}:${head}`, base, state: 'all' } as const;
        const { data } = await request('GET /repos/{owner}/{repo}/pulls', { owner, repo, ...query });
        const found = HubPullRequest.array().parse(data);
        return found.find(({ open }) => open) ?? found[0];
      },
      async openDraft(draft) {
        const { data } = await request('POST /repos/{owner}/{repo}/pulls', { owner, repo, ...draft, draft: true });
        return HubPullRequest.parse(data);
      },
      close: (pull_number) =>
        request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', { owner, repo, pull_number, state: 'closed' }),
    };
  },
};
