import { once } from 'node:events';
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { z } from 'zod';
import { findTool } from '../../platform/tools.ts';
import { until } from '../support/pawl.ts';
import { sparePort } from '../support/ports.ts';

const NOBODY = 65534;

/** A real Gitea on loopback, with the user `lab`. */
export async function startGitea() {
  let program = findTool('gitea');
  if (!program) throw new Error('These tests need Gitea. `npm test` installs it.');
  // Gitea will not run as root, so root runs it as nobody, who can reach neither root's temp folder nor its home.
  const isRoot = process.getuid() === 0;
  const dir = mkdtempSync(join(isRoot ? '/tmp' : tmpdir(), 'pawl-gitea-'));
  const port = await sparePort();
  const ini = join(dir, 'app.ini');
  writeFileSync(
    ini,
    `[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nROOT_URL=http://127.0.0.1:${port}/\nDISABLE_SSH=true\nOFFLINE_MODE=true
[database]\nDB_TYPE=sqlite3\nSQLITE_JOURNAL_MODE=WAL\n[security]\nINSTALL_LOCK=true\nPASSWORD_HASH_ALGO=pbkdf2_v1
[actions]\nENABLED=false\n[cron.update_checker]\nENABLED=false\n[indexer]\nISSUE_INDEXER_TYPE=db\n[log]\nLEVEL=Error\n`,
  );
  if (isRoot) {
    copyFileSync(program, join(dir, 'gitea'));
    program = join(dir, 'gitea');
    for (const path of [dir, ini, program]) chownSync(path, NOBODY, NOBODY);
  }
  const gitea = (...args) =>
    execa(program, [...args, '--config', ini, '--work-path', dir], {
      ...(isRoot && { uid: NOBODY, gid: NOBODY }),
      cwd: dir,
      extendEnv: false,
      env: { PATH: process.env.PATH, HOME: dir, USER: 'nobody' },
    });
  const server = gitea('web');
  const ended = server.catch((error) => error);
  const api = `http://127.0.0.1:${port}/api/v1`;
  await Promise.race([until(() => fetch(`${api}/version`)), ended.then((error) => Promise.reject(error))]);
  const user = [
    '--username',
    'lab',
    '--email',
    'lab@example.invalid',
    '--random-password',
    '--must-change-password=false',
  ];
  const token = /[0-9a-f]{40}/.exec((await gitea('admin', 'user', 'create', ...user, '--access-token')).stdout)[0];
  return {
    port,
    token,
    async call(method, path, body?) {
      const headers = { authorization: `token ${token}`, 'content-type': 'application/json' };
      const response = await fetch(api + path, { method, headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
      return response.json();
    },
    async stop() {
      server.kill('SIGKILL');
      await ended;
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

const text = z.string();

/**
 * The routes that pawl may call, as GitHub's and GitLab's OpenAPI descriptions give them. A parameter that they do not
 * have, and any other route, is an error.
 */
const MOCKS = {
  github: {
    route: /^\/api\/v3\/repos\/lab\/([\w-]+)\/pulls(?:\/(\d+))?$/,
    scheme: 'token',
    GET: z
      .strictObject({ head: text.regex(/^lab:/), base: text, state: z.enum(['open', 'closed', 'all']) })
      .transform(({ head, base }) => ({ head: head.slice('lab:'.length), base })),
    POST: z.strictObject({ head: text, base: text, title: text.max(256), body: text.max(65_536), draft: z.boolean() }),
    PATCH: z.strictObject({ state: z.literal('closed') }),
    show: ({ number, title, open, draft, head }) => ({
      number,
      head: { ref: head },
      title,
      draft,
      state: open ? 'open' : 'closed',
      html_url: `https://github.invalid/pull/${number}`,
    }),
  },
  gitlab: {
    route: /^\/api\/v4\/projects\/lab%2F([\w-]+)\/merge_requests(?:\/(\d+))?$/,
    scheme: 'Bearer',
    GET: z
      .strictObject({ source_branch: text, target_branch: text, state: z.enum(['opened', 'closed', 'merged', 'all']) })
      .transform((query) => ({ head: query.source_branch, base: query.target_branch })),
    POST: z
      .strictObject({ source_branch: text, target_branch: text, title: text.max(255), description: text })
      .transform(({ source_branch, target_branch, title, description }) => ({
        head: source_branch,
        base: target_branch,
        title,
        body: description,
        draft: /^(Draft:|\[Draft\]|\(Draft\))/.test(title) && !/^\/ready/m.test(description),
      })),
    PUT: z.strictObject({ state_event: z.literal('close') }),
    show: ({ number, title, open, draft }) => ({
      iid: number,
      title,
      draft,
      state: open ? 'opened' : 'closed',
      web_url: `https://gitlab.invalid/-/merge_requests/${number}`,
      source_project_id: 1,
      target_project_id: 1,
    }),
  },
};

/** What pawl talks to. It answers for GitHub and GitLab, and passes the rest on to Gitea, which so holds all branches. */
export async function startFront(gitea) {
  const front = {
    url: '',
    /** The mocks' pull requests. */
    pulls: [],
    /** Whether the mocks make a draft, refuse it, ignore the wish, or make it and lose the answer. */
    drafts: 'made',
    /** Resolves to true for a request that it has dealt with. */
    intercept: (_request, _response) => false,
    stop: () => server.close().closeAllConnections(),
  };

  async function answer(mock, request) {
    const url = new URL(request.url, front.url);
    const [, repo, number] = mock.route.exec(url.pathname);
    if (request.headers.authorization !== `${mock.scheme} ${gitea.token}`) return [401, { message: 'Bad credentials' }];
    const input = mock[request.method].parse(
      request.method === 'GET' ? Object.fromEntries(url.searchParams) : await json(request),
    );
    if (number) return [200, mock.show(Object.assign(front.pulls[number - 1], { open: false }))];
    const same = front.pulls.filter(
      (pull) => pull.repo === repo && pull.head === input.head && pull.base === input.base,
    );
    if (request.method === 'GET') return [200, same.map(mock.show)];
    await gitea.call('GET', `/repos/lab/${repo}/branches/${input.head}`);
    if (front.drafts === 'refused')
      return [422, { message: 'Draft pull requests are not supported in this repository.' }];
    const pull = {
      ...input,
      repo,
      number: front.pulls.length + 1,
      open: true,
      draft: input.draft && front.drafts !== 'ignored',
    };
    front.pulls.push(pull);
    return front.drafts === 'lost' ? [502, { message: 'Bad gateway' }] : [201, mock.show(pull)];
  }

  const server = createServer(async (request, response) => {
    if (await front.intercept(request, response)) return;
    const { method, headers, url: path } = request;
    const mock = Object.values(MOCKS).find(({ route }) => route.test(path.split('?')[0]));
    if (mock) {
      const [status, body] = await answer(mock, request).catch((error) => [400, { message: String(error) }]);
      return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    }
    const onward = forward({ host: '127.0.0.1', port: gitea.port, method, path, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  front.url = `http://127.0.0.1:${server.address().port}`;
  return front;
}
