import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { counter, messages, set } from '../support/counter.ts';
import { mockWebhook } from '../support/pages.ts';
import { repository } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const hook = await mockWebhook(({ url }) => (url.includes('broken') ? 404 : 200));
afterAll(() => hook[Symbol.dispose]());
const pawl = standingPawl({
  PAWL_NOTIFY_URL: `${hook.origin}/secret-topic`,
  BROKEN_HOOK: `${hook.origin}/secret-broken`,
});
const { api } = pawl;

const evolve = (id, repo) => pawl.succeed('evolve', { repo, iterations: 1 }, id);

test('the webhook hears of a failure; its own is an event, and its address is kept nowhere', async () => {
  await api.result(await api.start('baseline', { repo: repository({}, { nonsense: true }) }, { id: 'misconfigured' }));
  expect(hook.newsOf('misconfigured')).toMatchObject([
    { event: 'failed', message: expect.stringContaining('nonsense') },
  ]);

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
