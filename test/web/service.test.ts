import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { launchBrowser } from '../../platform/browser/launch.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { blocksOf } from '../docs/pages.ts';
import { counter, messages, set } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { flawsOf, HOSTILE, mockWebhook } from '../support/pages.ts';
import { commit, git, pawlAt, repository, until } from '../support/pawl.ts';

// One `pawl up` serves all of these, to save the time of starting it.
const hook = await mockWebhook(({ url }) => (url.includes('broken') ? 404 : 200));
const pawl = pawlAt({ PAWL_NOTIFY_URL: `${hook.origin}/secret-topic`, BROKEN_HOOK: `${hook.origin}/secret-broken` });
const stack = new AsyncDisposableStack();
let [inbox, api, browser] = [];
beforeAll(async () => {
  stack.use(hook);
  inbox = /^inbox +(\S+)/m.exec(stack.use(await pawl.up()).output())[1];
  api = stack.use(await connect({ home: pawl.home }));
  browser = stack.use(await launchBrowser());
});
afterAll(() => stack.disposeAsync());

const run = async (type, id, input) => api.result(await api.start(type, input, { id }));
const evolve = (id, repo) => run('evolve', id, { repo, iterations: 1 });
const newsOf = (id) => hook.requests.map(({ body }) => JSON.parse(body)).filter((news) => news.run === id);
const statusText = (page) => page.$eval('.hero [role=status]', ({ textContent }) => textContent);

async function press(page, within, label) {
  await Promise.all([page.waitForNavigation(), page.click(`${within} button::-p-text(${label})`)]);
}

const homelab = () =>
  repository({
    'compose.yaml':
      'services:\n  db:\n    image: postgres:18\n    environment:\n      POSTGRES_PASSWORD: hunter2hunter2\n',
    'README.md': `# Lab\n\nThe db service runs Postgres 16.\n\n    ${HOSTILE}\n`,
    'docs/adr/0001-nfs.md': '# 1. NFS\n\n## Status\n\nAccepted\n',
    'docs/adr/0002-smb.md': '# 2. SMB\n\n## Status\n\nAccepted\n\nSupersedes [1. NFS](0001-nfs.md)\n',
  });

describe('the inbox', () => {
  test('a person approves and rejects real runs in a browser', async () => {
    const repo = counter([`${set(50)}; echo '<b id=injected>Halve it'`]);
    const [wanted] = await Promise.all([evolve('wanted', repo), evolve('unwanted', repo)]);
    expect((await pawl.json(['inbox'])).map(({ id }) => id).sort()).toEqual(['unwanted', 'wanted']);
    expect((await pawl.run(['inbox'])).stdout).toContain(inbox);

    await using page = await browser.newPage();
    await page.goto(inbox);
    const card = await page.$eval('[aria-label=wanted]', ({ textContent }) => textContent);
    expect(card).toMatch(/ms fell from 100 to 50.*<b id=injected>Halve it.*\+50/s);
    expect(await page.$eval('[aria-label=wanted] ::-p-text(History)', ({ href }) => href)).toBe(
      `${pawl.server().ui}/namespaces/default/workflows/wanted`,
    );
    expect(await flawsOf(page)).toEqual([]);

    await press(page, '[aria-label=wanted]', 'Approve and apply');
    expect(await statusText(page)).toBe('wanted is approved, and on the branch pawl/wanted.');
    expect(git(repo, 'rev-parse', 'pawl/wanted')).toBe(wanted.bestCommit);

    await Promise.all([page.waitForNavigation(), page.click('::-p-text(Report of unwanted)')]);
    const patch = await page.$eval('a::-p-text(The whole patch)', ({ href }) => href);
    expect(await (await fetch(patch)).text()).toContain('+50');
    await page.type('[name=reason]', 'Too größ');
    await press(page, '.controls', 'Reject');
    expect((await api.record('unwanted')).approval).toMatchObject({ state: 'rejected', reason: 'Too größ' });
    expect(pawl.stored('runs/unwanted/report.html')).toContain('Too größ');
    expect(git(repo, 'branch', '--list', 'pawl/unwanted')).toBe('');
    expect(await page.$eval('h1', ({ textContent }) => textContent)).toBe('Nothing waits for you');
    expect(newsOf('wanted')).toMatchObject([{ event: 'waiting', waiting: ['wanted'] }]);
  });

  test('a person pauses a loop, gives it a hint and lets it go on', async () => {
    const door = folder();
    const steps = [
      `until test -e ${door}/open; do sleep 0.1; done; ${set(90)}`,
      `echo "$prompt" | grep -q "Try fifty" && ${set(50)}`,
    ];
    await api.start(
      'evolve',
      { repo: counter(steps, { confinement: { read: [door] } }), iterations: 2 },
      { id: 'steered' },
    );
    const phaseIs = (phase) => until(async () => expect((await api.record('steered')).phase).toBe(phase));
    await phaseIs('working');
    await using page = await browser.newPage();
    await page.goto(inbox);
    await press(page, '#live', 'Pause');
    await phaseIs('paused');
    await page.type('[name=text]', 'Try fifty');
    await press(page, '#live', 'Send hint');
    writeFiles(door, { open: '' });
    await press(page, '#live', 'Resume');
    expect((await api.result('steered')).counts.kept).toBe(2);
  });

  test('a decision needs the token, the host, the origin and the subject that was seen', async () => {
    const { approval } = await evolve('guarded', counter([set(50)]));
    const { origin, pathname: base } = new URL(inbox);
    const send = (path, headers, body = `subject=${approval.subject}`) =>
      new Promise((resolve, reject) => {
        const options = {
          method: body ? 'POST' : 'GET',
          path,
          headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
        };
        request(origin, options, (response) => resolve(response.resume().statusCode))
          .on('error', reject)
          .end(body);
      });
    const approve = `${base}runs/guarded/approve`;
    expect({
      noToken: await send('/runs/guarded/approve', { origin }),
      wrongToken: await send(`/${'0'.repeat(base.length - 2)}/`, {}, ''),
      otherHost: await send(base, { host: 'example.invalid' }, ''),
      otherOrigin: await send(approve, { origin: 'http://127.0.0.1:1' }),
      noOrigin: await send(approve, {}),
      asLink: await send(approve, {}, ''),
      noSubject: await send(approve, { origin }, 'apply=yes'),
      otherSubject: await send(approve, { origin }, 'subject=0000000'),
      tooLong: await send(approve, { origin }, 'x'.repeat(70_000)),
      outsideTheStore: await send(`${base}files/runs/..%2F..%2Ftemporal%2Fserver.json`, {}, ''),
    }).toEqual({
      noToken: 403,
      wrongToken: 403,
      otherHost: 403,
      otherOrigin: 403,
      noOrigin: 403,
      asLink: 404,
      noSubject: 400,
      otherSubject: 409,
      tooLong: 413,
      outsideTheStore: 400,
    });
    expect((await api.record('guarded')).approval.state).toBe('waiting');
    expect(await send(approve, { origin })).toBe(303);
  });

  test('a confined agent cannot read the token', async () => {
    const file = join(pawl.home, 'inbox', 'address');
    expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o077]).toEqual([inbox, 0]);
    const { candidates } = await evolve('curious', counter([`cat ${file}; env`]));
    const transcript = pawl.stored(candidates[0].transcripts[0]);
    expect(transcript).toContain('PAWL_ROLE=builder');
    expect(transcript).not.toMatch(new RegExp(`${new URL(inbox).pathname}|secret-topic`));
  });

  test('proposals show their citations in context, buzz once, and can be applied after the approval', async () => {
    const repo = homelab();
    const { proposals } = await run('scan', 'scanned', { repo, queue: true });
    expect(proposals).toHaveLength(2);
    expect(newsOf('scanned')).toMatchObject([{ waiting: proposals.map(({ id }) => id) }]);
    expect(proposals.flatMap(({ id }) => newsOf(id))).toEqual([]);

    const { id } = proposals.find(({ type }) => type === 'fact-reconciliation');
    await using page = await browser.newPage();
    await page.goto(inbox);
    const card = await page.$eval(`[aria-label=${id}]`, ({ textContent }) => textContent);
    expect(card).toContain(HOSTILE);
    expect(card).toContain('POSTGRES_PASSWORD: ***');
    await press(page, `[aria-label=${id}]`, 'Approve only');
    expect(git(repo, 'branch', '--list', 'pawl/*')).toBe('');
    expect(await api.approve(id, { apply: true })).toMatchObject({ branch: 'pawl/tasks' });
    expect(git(repo, 'show', 'pawl/tasks:.pawl/corrections.md')).toContain(id);
  });
});

test('an approval without apply can be applied after the wait, also after a try that failed', async () => {
  const repo = counter([set(50)]);
  const { bestCommit } = await evolve('late', repo);
  const { at } = await api.approve('late', { by: 'first' });
  // As if the wait had ended right after the approval.
  const journal = join(pawl.home, 'store', 'runs', 'late', 'journal');
  const last = `${readdirSync(journal).length - 1}.json`;
  writeFiles(journal, { [last]: readFileSync(join(journal, last), 'utf8').replace(/(?<="expiresAt":")[^"]+/, at) });
  await expect(api.approve('late', { apply: true, subject: '0000000' })).rejects.toThrow('it is for 0000000');
  git(repo, 'branch', 'pawl/late');
  await expect(api.approve('late', { apply: true })).rejects.toThrow('Rename or delete it');
  git(repo, 'branch', '--delete', 'pawl/late');
  expect(await pawl.json(['approve', 'late', '--apply'])).toMatchObject({
    outcome: 'improved',
    workflow: 'evolve',
    approval: { state: 'approved', by: 'first', apply: true, branch: 'pawl/late' },
  });
  expect(git(repo, 'rev-parse', 'pawl/late')).toBe(bestCommit);
  expect(newsOf('late')).toHaveLength(1);
});

test('a review shows its diff, and leaves the inbox when its workflow is terminated', async () => {
  const config = {
    agents: { mute: { kind: 'command', run: 'true' } },
    review: { seats: ['a', 'b'].map((lens) => ({ agent: 'mute', lens })) },
  };
  const repo = repository({ 'a.txt': 'one\n' }, config);
  commit(repo, { 'a.txt': 'two\n' });
  await Promise.all(['cut-off', 'asked'].map((id) => run('review', id, { repo, ref: 'HEAD' })));
  expect(pawl.stored('runs/cut-off/report.html')).toContain('<ins>+two');
  expect(await (await fetch(inbox)).text()).toContain('<ins>+two');

  await pawl.temporal('workflow', 'terminate', '--workflow-id', 'asked');
  await expect(api.approve('asked')).rejects.toThrow('has ended: escalated, withdrawn');
  await pawl.temporal('workflow', 'terminate', '--workflow-id', 'cut-off');
  await until(async () => expect((await api.inbox()).waiting.map(({ id }) => id)).not.toContain('cut-off'));
  expect(pawl.stored('runs/cut-off/report.html')).toContain('terminated in Temporal');
});

test('the webhook hears of a failure; its own is an event, and its address is kept nowhere', async () => {
  await run('baseline', 'misconfigured', { repo: repository({}, { nonsense: true }) });
  expect(newsOf('misconfigured')).toMatchObject([{ event: 'failed', message: expect.stringContaining('nonsense') }]);

  await evolve('unheard', counter([set(50)], { notify: { urlEnv: 'BROKEN_HOOK' } }));
  await api.reject('unheard');
  const record = await api.record('unheard');
  expect(record.outcome).toBe('improved');
  expect(messages(record, 'dropped')).toEqual(['The webhook in BROKEN_HOOK was not told: it answered 404.']);
  const { stdout } = await pawl.temporal('workflow', 'show', '--workflow-id', 'unheard', '--output', 'json');
  const history = stdout.replace(/"data": ?"(.*?)"/g, (_, data) => atob(data));
  expect(history).toContain('it answered 404');
  expect(history).not.toContain('secret-');
  expect((await execa('grep', ['-r', 'secret-', join(pawl.home, 'store')], { reject: false })).exitCode).toBe(1);
});

test('try --ci fails on a proven regression, and on what it cannot judge', async () => {
  const repo = counter();
  const summary = join(folder({ 'summary.md': 'Earlier\n' }), 'summary.md');
  const branches = {
    slower: { 'src/value': '150\n' },
    same: { 'src/note': '' },
    faster: { 'src/value': '50\n' },
    cheating: { 'bench.sh': '' },
  };
  const statuses = {};
  for (const [name, files] of Object.entries(branches)) {
    git(repo, 'switch', '--create', name, 'main');
    commit(repo, files);
    git(repo, 'switch', 'main');
    const env = { ...pawl.env, GITHUB_STEP_SUMMARY: summary };
    statuses[name] = (await pawl.run(['try', '--repo', repo, '--ref', name, '--ci', '--id', name], { env })).exitCode;
  }
  expect(statuses).toEqual({ slower: 1, same: 0, faster: 0, cheating: 3 });
  expect(readFileSync(summary, 'utf8')).toMatch(
    /^Earlier\n## pawl: A proven regression.*ms 100 → 150.*No proven regression.*A proven gain.*could not be judged.*bench\.sh/s,
  );
  expect((await api.record('faster')).approval).toBeUndefined();
});

test('the commands of docs/reference/temporal.md and the script of docs/reference/api.md run as they are written', async () => {
  const cwd = counter([set(50)]);
  const env = {
    ...pawl.env,
    PATH: `${dirname(findTool('temporal'))}:${pawl.env.PATH}`,
    TEMPORAL_ADDRESS: pawl.server().address,
  };
  const options = { cwd, env, extendEnv: false, timeout: 170_000 };
  await Promise.all(
    blocksOf('sh', ['docs/reference/temporal.md']).map(({ text }) => execa('sh', ['-ec', text], options)),
  );
  const [{ text }] = blocksOf('js', ['docs/reference/api.md']);
  const input = text.replace("'pawl'", JSON.stringify(join(PACKAGE_ROOT, 'client', 'index.ts')));
  const { stdout } = await execa(process.execPath, ['--input-type=module'], { ...options, input });
  const branches = git(cwd, 'branch', '--list', 'pawl/*', '--format=%(refname:short)').split('\n');
  expect(branches).toEqual([stdout.split('\n').at(-1), 'pawl/night']);
});

test('gc frees what has ended, and what waits can still be applied', async () => {
  const repo = counter([`test -e src/second && ${set(40)} || ${set(50)}`], { setup: 'mkdir vendor && touch vendor/a' });
  const ended = await evolve('ended', repo);
  await api.reject('ended');
  commit(repo, { 'src/second': '' });
  const waiting = await evolve('kept', repo);
  const lab = homelab();
  const { proposals } = await run('scan', 'old-scan', { repo: lab, queue: true });
  for (const { id } of proposals) await api.reject(id);
  mkdirSync(join(pawl.home, 'demos', 'site-old'), { recursive: true });
  const before = (await api.inbox()).waiting;

  const { unclaimed: _, ...young } = await pawl.json(['gc']);
  expect(Object.values(young).flat()).toEqual([]);
  const planned = await pawl.json(['gc', '--older-than', '1ms', '--dry-run']);
  expect(existsSync(join(pawl.home, 'store', 'runs', 'ended'))).toBe(true);
  const removed = await pawl.json(['gc', '--older-than', '1ms']);
  expect(removed).toEqual(planned);
  expect(removed).toMatchObject({
    runs: expect.arrayContaining(['ended', 'old-scan']),
    commits: expect.arrayContaining([ended.bestCommit]),
    demos: ['site-old'],
  });
  expect(removed.dependencies).not.toEqual([]);
  expect(removed.dependencies.filter((key) => existsSync(join(pawl.home, 'dependencies', key)))).toEqual([]);
  expect((await api.inbox()).waiting).toEqual(before);

  expect((await evolve('afterwards', repo)).outcome).toBe('improved');
  expect((await run('scan', 'new-scan', { repo: lab, queue: true })).proposals).toEqual([]);
  await api.approve('kept', { apply: true });
  expect(git(repo, 'rev-parse', 'pawl/kept')).toBe(waiting.bestCommit);
});
