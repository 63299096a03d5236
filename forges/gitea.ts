import { z } from 'zod';
import { type Forge, HubPullRequest } from './forge.ts';
import { isDeclined, type JsonApi } from './http.ts';

const draftPrefix = 'WIP: ';

/** Gitea, and its fork Forgejo. */
export const gitea: Forge = {
  hosts: /^(gitea|forgejo)\.|^codeberg\.org$/,
  tokenVariables: () => ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
  gitUser: 'oauth2',
  filesAt: 'src/commit',
  draftPrefix,
  connect({ root, path }, token, api) {
    const call = api(`${root}/api/v1/repos/${path}/pulls`, { authorization: `token ${token}` });
    return {
      list: ({ head, base }) =>
        call('GET', `/${encodeURIComponent(base)}/${head}`).then(
          (found) => [HubPullRequest.parse(found)],
          (error) => (isDeclined(error) && error.status === 404 ? [] : Promise.reject(error)),
        ),
      openDraft: async ({ title, ...rest }) =>
        HubPullRequest.parse(await call('POST', '', { ...rest, title: draftPrefix + title })),
      close: (number) => call('PATCH', `/${number}`, { state: 'closed' }),
    };
  },
};

/** Most run under a name of their own, but they tell their version to anyone. No token is sent. */
export const answersAsGitea = (root: string, api: JsonApi) =>
  api(`${root}/api/v1`)('GET', '/version').then(
    (answer) => z.strictObject({ version: z.string() }).safeParse(answer).success,
    (error) => (isDeclined(error) ? false : Promise.reject(error)),
  );
