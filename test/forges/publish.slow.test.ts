import { globSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { repositoryKey } from '../../platform/runs/context.ts';
import { folder, writeFiles } from '../support/files.ts';
import { commit, git, repository, until } from '../support/pawl.ts';
import { BENCHMARK, record, sharedPawl } from '../support/proposals.ts';
import { startFront, startGitea } from './mocks.ts';

const gitea = await startGitea();
const front = await startFront(gitea);
afterAll(async () => {
  front.stop();
  await gitea.stop();
});
afterEach(() => Object.assign(front, { drafts: 'made', intercept: () => false }));

const { token } = gitea;
const pawl = sharedPawl({
  PAWL_ALLOW_PUBLISH: '1',
  GITEA_TOKEN: token,
  GH_ENTERPRISE_TOKEN: token,
  GITLAB_TOKEN: `${token}\r\n`,
});

let projects = 0;

/** A repository that is also on the forge. `hosted` is the forge's copy, which the tests may write as a colleague would. */
async function project(files, config?) {
  const name = `project-${++projects}`;
  const repo = repository(files, config);
  await gitea.call('POST', '/user/repos', { name, private: true, default_branch: 'main' });
  const hosted = `http://lab:${token}@127.0.0.1:${gitea.port}/lab/${name}.git`;
  git(repo, 'remote', 'add', 'origin', `${front.url}/lab/${name}.git`);
  git(repo, 'push', hosted, 'main');
  await until(async () => expect((await gitea.call('GET', `/repos/lab/${name}`)).empty).toBe(false));
  return {
    name,
    repo,
    push: (...refs) => git(repo, 'push', hosted, ...refs),
    pulls: () => gitea.call('GET', `/repos/lab/${name}/pulls?state=all`),
    /** Fetches the forge's branches as forge/NAME, and gives their tips. */
    branches() {
      git(repo, 'fetch', '--prune', hosted, '+refs/heads/*:refs/remotes/forge/*');
      const lines = git(repo, 'for-each-ref', '--format=%(refname:lstrip=3) %(objectname)', 'refs/remotes/forge');
      return Object.fromEntries(lines.split('\n').map((line) => line.split(' ')));
    },
  };
}

const ONE = { 'docs/adr/0001-queue.md': record('A queue') };

async function approvedProposal(repo) {
  const [{ id }] = (await pawl.queue(repo)).proposals;
  await pawl.decide('approve', id);
  return id;
}

const publish = (id) => pawl.execute('publish', { id });
const refusal = async (id) => (await publish(id)).failure?.message;
const isOpening = ({ method, url }) => method === 'POST' && url.endsWith('/pulls');

describe('a real Gitea', () => {
  test('scan, queue, approve, publish: one open draft that adds one file, and main is unchanged', async () => {
    const { repo, pulls, branches } = await project(ONE);
    const main = git(repo, 'rev-parse', 'main');
    const [{ id }] = (await pawl.json(['scan', '--queue', '--repo', repo])).proposals;
    expect(await refusal(id)).toContain(`${id} is not: it is waiting`);
    await pawl.json(['approve', id, '--apply']);
    const { outcome, pullRequest } = await pawl.json(['publish', id]);
    expect(outcome).toBe('published');
    const again = await Promise.all([publish(id), publish(id)]);
    expect(again.map((each) => each.pullRequest)).toEqual([pullRequest, pullRequest]);

    expect(await pulls()).toMatchObject([
      {
        state: 'open',
        draft: true,
        merged: false,
        html_url: pullRequest.url,
        head: { ref: `pawl/${id}` },
        base: { ref: 'main' },
      },
    ]);
    expect(branches()).toEqual({ main, [`pawl/${id}`]: pullRequest.commit });
    const file = `.pawl/proposals/${id}.md`;
    expect(git(repo, 'log', '--format=', '--name-status', `main..forge/pawl/${id}`)).toBe(`A\t${file}`);
    const cited = /\| \[docs\/adr\/0001-queue.md:3\]\((\S+)\) \| Status: Pending \|/;
    expect(cited.exec(git(repo, 'show', `forge/pawl/${id}:${file}`))?.[1]).toBe(
      `${git(repo, 'remote', 'get-url', 'origin').slice(0, -'.git'.length)}/src/commit/${main}/docs/adr/0001-queue.md?plain=1&display=source#L3`,
    );
  });

  test('a repository that has moved is found where the person stands', async () => {
    const { repo } = await project(ONE);
    const id = await approvedProposal(repo);
    const cwd = join(folder(), 'moved');
    renameSync(repo, cwd);
    expect(await refusal(id)).toContain('name it with --repo');
    expect(await pawl.execute('publish', { id, cwd })).toMatchObject({ outcome: 'published' });
  });

  test('the worker is killed between the push and the pull request', async () => {
    const { repo, pulls, branches } = await project(ONE);
    const id = await approvedProposal(repo);
    const asked = new Promise((resolve) => {
      front.intercept = (request) => isOpening(request) && !resolve(undefined);
    });
    const command = pawl.json(['publish', id]);
    await asked;
    const pushed = branches();
    expect([Object.keys(pushed), await pulls()]).toEqual([['main', `pawl/${id}`], []]);
    front.intercept = () => false;
    await pawl.crash();

    expect((await command).events.map(({ code }) => code)).toEqual(['notice', 'retry', 'published']);
    expect(await pulls()).toMatchObject([{ state: 'open', draft: true, merged: false }]);
    expect(branches()).toEqual(pushed);
  });

  test('after a failure and a moved base, the same commit gets its pull request; a closed one gets no second', async () => {
    const { name, repo, push, pulls, branches } = await project(ONE, { publish: { base: 'release/1' } });
    const id = await approvedProposal(repo);
    expect(await refusal(id)).toContain('has no branch release/1');
    push('main:release/1');
    front.intercept = (request, response) => isOpening(request) && response.writeHead(403).end(`Not for ${token}`);
    expect(await refusal(id)).toBe('The forge answered 403: Not for ***');
    front.intercept = () => false;
    const first = branches()[`pawl/${id}`];

    commit(repo, { 'new.txt': '' });
    push('main:release/1');
    const { pullRequest, events } = await publish(id);
    expect(pullRequest.commit).toBe(first);
    expect(events[0].message).toContain('The base has moved');
    await gitea.call('PATCH', `/repos/lab/${name}/pulls/1`, { state: 'closed' });
    expect(await refusal(id)).toContain('no longer open');
    expect(await pulls()).toHaveLength(1);
  });

  test('neither what a killed git left in the clone, nor an outage of any request, stops it', async () => {
    const { repo, pulls, branches } = await project(ONE);
    const id = await approvedProposal(repo);
    const clone = join(pawl.home, 'mirrors', `${repositoryKey(repo)}.forge.git`);
    writeFiles(`${clone}.new`, { 'config.lock': '' });
    const outages = [/\/version$/, /git-upload-pack$/, /git-receive-pack$/];
    front.intercept = ({ url }, response) => {
      if (!outages[0]?.test(url)) return false;
      if (outages.length === 2) writeFiles(clone, { 'refs/forge/base.lock': '', 'objects/pack/tmp_pack_half': '' });
      return outages.shift() && response.writeHead(503).end();
    };
    const { pullRequest } = await publish(id);
    expect([outages, globSync(['**/*.lock', '**/tmp_*'], { cwd: clone })]).toEqual([[], []]);
    expect(await pulls()).toMatchObject([{ draft: true, head: { sha: pullRequest.commit } }]);
    expect(Object.keys(branches())).toEqual(['main', `pawl/${id}`]);
  });

  test("neither someone's branch nor a file is overwritten", async () => {
    const { repo, push, pulls, branches } = await project(ONE);
    const id = await approvedProposal(repo);
    push(`main:refs/heads/pawl/${id}`);
    const before = branches();
    expect(await refusal(id)).toContain('with other commits');
    expect(branches()).toEqual(before);
    commit(repo, { [`.pawl/proposals/${id}.md`]: 'Mine' });
    push('main', `:pawl/${id}`);
    expect(await refusal(id)).toContain('pawl overwrites nothing');
    expect([Object.keys(branches()), await pulls()]).toEqual([['main'], []]);
  });

  test('an evolve carries exactly its commits, with gain, spread and a command that reproduces it', async () => {
    const { repo, push, pulls, branches } = await project(BENCHMARK.files, BENCHMARK.config);
    const start = commit(repo, { 'unpushed.txt': '' });
    const { id, bestCommit, candidates } = await pawl.result('evolve', { repo, iterations: 2 });
    await pawl.decide('approve', id);
    expect(await refusal(id)).toContain('commits that nobody approved');
    const main = commit(repo, { 'later.txt': '' });
    push('main');

    expect((await publish(id)).events[0].message).toContain('main is 1 commit past');
    expect(branches()).toEqual({ main, [`pawl/${id}`]: bestCommit });
    expect(git(repo, 'rev-list', '--reverse', `main..${bestCommit}`).split('\n')).toEqual(
      candidates.map(({ change }) => change.commit),
    );
    const [{ body, draft }] = await pulls();
    expect(draft).toBe(true);
    for (const part of ['The base has moved', '1000 → 800', '95% interval', 'Spread', 'Save step 1', 'Save step 2'])
      expect(body).toContain(part);
    expect(body).toContain(`git switch --detach ${start}\npawl try --ref ${bestCommit}\n`);

    git(repo, 'switch', '--detach', start);
    const tried = await pawl.result('experiment', { repo, ref: bestCommit });
    await pawl.decide('approve', tried.id);
    await publish(tried.id);
    expect((await pulls()).find(({ head }) => head.sha === tried.bestCommit).body).toContain('1000 → 800');
  });
});

describe.each(['github', 'gitlab'])('a mock of %s', (forge) => {
  test('one draft, though the answer is lost; and no ready one where drafts cannot be made', async () => {
    const subjects = ['lost', 'refused', 'ignored'];
    const citations = [{ path: 'notes.md', line: 1, quote: 'Notes' }];
    const findings = subjects.map((subject) => ({
      type: 'documentation',
      subject,
      title: subject.padEnd(400, '!'),
      task: '/ready',
      citations,
    }));
    const { name, repo } = await project({ 'notes.md': 'Notes' });
    const file = join(folder({ 'findings.json': JSON.stringify({ findings }) }), 'findings.json');
    const { proposals } = await pawl.execute('scan', { repo, queue: true, findings: [file] });
    // Written after the scan, as by someone who has just been told that it is missing.
    writeFiles(repo, { 'pawl.yaml': `publish: { forge: ${forge} }` });
    const results = {};
    for (const { id, subject } of proposals) {
      await pawl.decide('approve', id);
      front.drafts = subject;
      results[subject] = await publish(id);
    }
    expect(results).toMatchObject({
      lost: { outcome: 'published', pullRequest: { draft: true } },
      refused: { outcome: 'failed', failure: { message: expect.stringContaining('are not supported') } },
      ignored: { outcome: 'failed', failure: { message: expect.stringContaining('closed it at once') } },
    });
    expect((await publish(results.lost.published)).pullRequest).toEqual(results.lost.pullRequest);
    expect(front.pulls.filter((pull) => pull.repo === name && pull.open)).toMatchObject([
      { draft: true, base: 'main' },
    ]);
  });
});

test('a fusion, and a draft that was left to a person, say how to prove them', async () => {
  const agents = {
    one: { kind: 'command', run: 'echo 1 > src/app' },
    two: { kind: 'command', run: 'echo 2 > src/app' },
  };
  const { repo, pulls } = await project({ 'src/app': '0\n' });
  for (const panel of [['one'], ['one', 'two']]) {
    const config = {
      scope: { allow: ['src/**'] },
      agents,
      checks: ['test -s src/app'],
      fusion: { rungs: [{ panel }] },
    };
    writeFiles(repo, { 'pawl.yaml': JSON.stringify(config) });
    const fusion = await pawl.result('fuse', { repo, task: 'Count' });
    const [{ escalation: id = fusion.id, change }] = fusion.candidates;
    await until(() => expect(pawl.recordOf(id).approval.state).toBe('waiting'));
    await pawl.decide('approve', id);
    await publish(id);
    const { head, body } = (await pulls()).find((pull) => pull.head.ref === `pawl/${id}`);
    expect(head.sha).toBe(change.commit);
    expect(body).toContain('pawl left this to a person');
    expect(body).toContain(`git switch --detach ${change.commit}\ntest -s src/app\n`);
  }
});

test("the token is in none of pawl's files, Temporal's database among them", () => {
  const spellings = [token, btoa(`oauth2:${token}`), btoa(`x-access-token:${token}`)];
  const files = globSync('**/*', { cwd: pawl.home }).map((path) => join(pawl.home, path));
  const holds = (path) =>
    statSync(path, { throwIfNoEntry: false })?.isFile() && spellings.some((each) => readFileSync(path).includes(each));
  expect(files).toContain(join(pawl.home, 'temporal', 'temporal.db'));
  expect(files.filter(holds)).toEqual([]);
});
