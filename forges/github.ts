import { z } from 'zod';
import { type Forge, HubPullRequest } from './forge.ts';

const isCloud = (host: string) => host === 'github.com' || host.endsWith('.ghe.com');

/** Only GitHub Enterprise Server has its API below its front page. */
function apiOf(root: string): string {
  const { host } = new URL(root);
  return isCloud(host) ? `https://api.${host}` : `${root}/api/v3`;
}

const Listing = z.array(z.looseObject({ head: z.object({ ref: z.string() }) }));

export const github: Forge = {
  hosts: /^github\.|\.ghe\.com$/,
  // As in `gh`, a token for github.com goes to no server of anyone else's.
  tokenVariables: (host) =>
    isCloud(host) ? ['GH_TOKEN', 'GITHUB_TOKEN'] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitUser: 'x-access-token',
  filesAt: 'blob',
  connect({ root, path }, token, api) {
    const [owner] = path.split('/');
    const headers = { authorization: `token ${token}`, accept: 'application/vnd.github+json' };
    const call = api(`${apiOf(root)}/repos/${path}/pulls`, headers);
    return {
      async list({ head, base }) {
        const query = new URLSearchParams({ head: `${owner}:${head}`, base, state: 'all' });
        // GitHub does not refuse a filter that it cannot use: it lists other people's pull requests.
        const found = Listing.parse(await call('GET', `?${query}`)).filter((each) => each.head.ref === head);
        return HubPullRequest.array().parse(found);
      },
      openDraft: async (request) => HubPullRequest.parse(await call('POST', '', { ...request, draft: true })),
      close: (number) => call('PATCH', `/${number}`, { state: 'closed' }),
    };
  },
};
