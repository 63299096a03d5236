import { readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launchBrowser } from '../../platform/browser/launch.ts';
import { counter, set } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { homelab } from '../support/homelab.ts';
import { flawsOf, HOSTILE, mockWebhook } from '../support/pages.ts';
import { commit, git, repository, until } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const hook = await mockWebhook();
afterAll(() => hook[Symbol.dispose]());
const pawl = standingPawl({ PAWL_NOTIFY_URL: `${hook.origin}/secret-topic` });
const { api } = pawl;

let [inbox, browser] = [];
beforeAll(async () => {
  inbox = /^inbox +(\S+)/m.exec(pawl.output())[1];
  browser = await launchBrowser();
  return () => browser.close();
});

const evolve = (id, repo) => pawl.succeed('evolve', { repo, iterations: 1 }, id);
const statusText = (page) => page.$eval('.hero [role=status]', ({ textContent }) => textContent);

async function press(page, within, label) {
  await Promise.all([page.waitForNavigation(), page.click(`${within} button::-p-text(${label})`)]);
}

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
    expect(hook.newsOf('wanted')).toMatchObject([{ event: 'waiting', waiting: ['wanted'] }]);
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
    const { proposals } = await pawl.succeed('scan', { repo, queue: true }, 'scanned');
    expect(proposals).toHaveLength(2);
    expect(hook.newsOf('scanned')).toMatchObject([{ waiting: proposals.map(({ id }) => id) }]);
    expect(proposals.flatMap(({ id }) => hook.newsOf(id))).toEqual([]);

    const { id } = proposals.find(({ type }) => type === 'fact-reconciliation');
    await using page = await browser.newPage();
    await page.goto(inbox);
    const card = await page.$eval(`[aria-label=${id}]`, ({ textContent }) => textContent);
    expect(card).toContain(HOSTILE);
    expect(card).toContain('POSTGRES_PASSWORD: ***');
    await press(page, `[aria-label=${id}]`, 'Approve only');
    expect(git(repo, 'branch', '--list', 'pawl/*')).toBe('');
    expect(await api.approve(id, { apply: true })).toMatchObject({ branch: 'pawl/tasks' });
    expect(git(repo, 'show', 'pawl/tasks:.pawl/tasks.md')).toContain(id);
  });

  test('five proposals come first, several are decided at once, and one is undone', async () => {
    const records = [1, 2, 3, 4, 5, 6].map((n) => [`adr/${n}.md`, `Status: Proposed\nDate: 2020-01-0${n}`]);
    const repo = repository({ ...Object.fromEntries(records), 'docs/a.md': '[gone](b.md)' });
    const { proposals } = await pawl.succeed('scan', { repo, queue: true });
    const [first, least] = [proposals[0].id, proposals.at(-1).id];
    await using page = await browser.newPage();
    await page.goto(inbox);
    const cards = await page.$$eval('article[aria-label^=p-]', (all) => all.map(({ ariaLabel }) => ariaLabel));
    expect([cards.length, cards.includes(least)]).toEqual([5, false]);
    await page.click('summary::-p-text(more proposal)');
    expect(await flawsOf(page)).toEqual([]);
    for (const id of [first, least]) await page.click(`[aria-label="Select ${id}"]`);
    await press(page, '#several', 'Mute');
    expect((await statusText(page)).match(/is muted/g)).toHaveLength(2);
    await Promise.all([page.waitForNavigation(), page.click(`[aria-label="Undo ${least}"]`)]);
    expect(await statusText(page)).toBe(`${least} waits again.`);
  });
});

test('a review shows its diff, and leaves the inbox when its workflow is terminated', async () => {
  const config = {
    agents: { mute: { kind: 'command', run: 'true' } },
    review: { seats: ['a', 'b'].map((lens) => ({ agent: 'mute', lens })) },
  };
  const repo = repository({ 'a.txt': 'one\n' }, config);
  commit(repo, { 'a.txt': 'two\n' });
  await Promise.all(['cut-off', 'asked'].map((id) => pawl.succeed('review', { repo, ref: 'HEAD' }, id)));
  expect(pawl.stored('runs/cut-off/report.html')).toContain('<ins>+two');
  expect(await (await fetch(inbox)).text()).toContain('<ins>+two');

  await pawl.temporal('workflow', 'terminate', '--workflow-id', 'asked');
  await expect(api.approve('asked')).rejects.toThrow('has ended: escalated, withdrawn');
  await pawl.temporal('workflow', 'terminate', '--workflow-id', 'cut-off');
  await until(async () => expect((await api.inbox()).waiting.map(({ id }) => id)).not.toContain('cut-off'));
  expect(pawl.stored('runs/cut-off/report.html')).toContain('terminated in Temporal');
});
