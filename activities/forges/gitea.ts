import { z } from 'zod';
import { type Forge, HubPullRequest } from './forge.ts';
import { jsonApi, statusOf } from './http.ts';

const draftPrefix = 'WIP: ';

/** Gitea, and its fork Forgejo. */
export const gitea: Forge = {
  hosts: /^(gitea|forgejo)\.|^codeberg\.org$/,
  tokenVariables: () => ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
  gitUser: 'oauth2',
  draftPrefix,
  connect({ root, path }, token, send) {
    const call = jsonApi(send, `${root}/api/v1/repos/${path}/pulls`, { authorization: `token ${token}` });
    return {
      find: ({ head, base }) =>
        call('GET', `/${encodeURIComponent(base)}/${head}`).then(HubPullRequest.parse, (error) =>
          statusOf(error) === 404 ? undefined : Promise.reject(error),
        ),
      openDraft: async ({ title, ...rest }) =>
        HubPullRequest.parse(await call('POST', '', { ...rest, title: draftPrefix + title })),
      close: (number) => call('PATCH', `/${number}`, { state: 'closed' }),
    };
  },
};

/** Most run under a name of their own, but they tell their version to anyone. No token is sent. */
export const answersAsGitea = (root: string, send: typeof fetch) =>
  jsonApi(
    send,
    `${root}/api/v1`,
    {},
  )('GET', '/version').then(
    (answer) => z.strictObject({ version: z.string() }).safeParse(answer).success,
    (error) => (statusOf(error) ? false : Promise.reject(error)),
  );
