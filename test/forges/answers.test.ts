import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { ConfigFile } from '../../config/schema.ts';
import { PawlError } from '../../domain/reasons.ts';
import { withForge } from '../../forges/access.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { git, repository } from '../support/pawl.ts';

let answer: [status: number, headers: object, body: unknown];
const server = createServer((_, response) => response.writeHead(answer[0], answer[1]).end(JSON.stringify(answer[2])));
await once(server.listen(0, '127.0.0.1'), 'listening');

const repo = repository({});
git(repo, 'remote', 'add', 'origin', `http://127.0.0.1:${server.address().port}/lab/site.git`);
const project = {
  repository: await findRepository(repo),
  config: { ...ConfigFile.parse({ publish: { forge: 'github' } }), judges: { scripts: [] } },
};

beforeEach(() => {
  vi.stubEnv('PAWL_ALLOW_PUBLISH', '1');
  vi.stubEnv('GH_ENTERPRISE_TOKEN', 'a-dummy-token');
});
afterAll(() => {
  vi.unstubAllEnvs();
  server.close();
});

function listed(...given) {
  answer = given;
  return withForge(project, new AbortController().signal, ({ pullRequests }) =>
    pullRequests.list({ head: 'pawl/x', base: 'main' }),
  );
}

const limited = { message: 'API rate limit exceeded' };

test.each([
  ['an outage', 502, {}, '', undefined],
  ['a limit that names its wait', 429, { 'retry-after': '7' }, 'Retry later', 7000],
  ['a limit that names none', 403, {}, { message: 'You have exceeded a secondary rate limit.' }, 60_000],
  ['a limit that is over', 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }, limited, 1000],
  ['a limit without end', 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '9e10' }, limited, 3_600_000],
])('%s is tried again, when the forge wants it', async (_, status, headers, body, wait) => {
  const error = await listed(status, headers, body).catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(PawlError);
  expect([error.message, error.afterMs]).toEqual([expect.stringContaining(`${status}`), wait]);
});

test.each([
  [301, { location: '/api/v3/repositories/7/pulls' }, '', 'If the repository has moved, update the remote'],
  [403, {}, { message: 'Resource not accessible by a-dummy-token' }, 'not accessible by ***'],
  [200, {}, 'A front page', 'not that of such a forge'],
])('the answer %s is final', async (status, headers, body, message) => {
  await expect(listed(status, headers, body)).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringContaining(message),
  });
});

test("where GitHub ignores the filter, another branch's pull request is not taken for pawl's", async () => {
  const pull = (number, ref) => ({ number, head: { ref }, html_url: '', title: '', state: 'open' });
  expect(await listed(200, {}, [pull(2, 'feature'), pull(1, 'pawl/x')])).toMatchObject([{ number: 1 }]);
});
