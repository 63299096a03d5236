import { expect, test } from 'vitest';
import { parseConfig } from '../../config/load.ts';
import { callWebhook } from '../../records/notify/webhook.ts';
import { mockWebhook } from '../support/pages.ts';

const news = {
  event: 'waiting',
  title: 'pawl: a waits for you',
  message: '<!channel> & größer\nnext',
  run: 'a',
  repo: '/r',
  waiting: ['a'],
};

test('each format carries the text as text', async () => {
  using hook = await mockWebhook();
  for (const format of ['ntfy', 'slack', undefined])
    expect(await callWebhook(`${hook.origin.replace('//', '//me:p%40ss@')}/t?k=1`, format, news)).toBeUndefined();
  const [ntfy, slack, json] = hook.requests;
  expect(ntfy).toMatchObject({
    url: '/t?k=1',
    body: news.message,
    headers: { title: news.title, authorization: `Basic ${btoa('me:p@ss')}` },
  });
  expect(JSON.parse(slack.body).text).toBe(`${news.title}\n&lt;!channel&gt; &amp; größer\nnext`);
  expect(JSON.parse(slack.body).blocks).toMatchObject([
    { text: { type: 'plain_text', text: `${news.title}\n${news.message}` } },
  ]);
  expect(JSON.parse(json.body)).toEqual(news);
});

test("an address in an agent's words is no link in ntfy", async () => {
  using hook = await mockWebhook();
  await callWebhook(hook.origin, 'ntfy', {
    ...news,
    message: 'See https://a.test/x, www.b.test or c.test/y in app.js',
  });
  expect(hook.requests[0].body).toBe('See https[:]//a[.]test/x, www[.]b.test or c[.]test/y in app.js');
});

test('an outage is tried again; a refusal and a redirect are not, and no failure names the address', async () => {
  const statuses = [503, 200, 404, 307];
  using hook = await mockWebhook(() => statuses.shift());
  const call = () => callWebhook(`${hook.origin}/secret`, 'json', news);
  expect([await call(), await call(), await call()]).toEqual([
    undefined,
    'it answered 404',
    'it redirects, or speaks no HTTP',
  ]);
  expect(hook.requests.map(({ url }) => url)).toEqual(Array(4).fill('/secret'));
  expect(await callWebhook('secret', 'json', news)).toBe('it is not an http or https address');
});

test('a config cannot hold the address, and the error does not repeat it', () => {
  for (const key of ['url', 'urlEnv']) {
    const parse = () => parseConfig(`notify: { ${key}: "http://127.0.0.1/secret" }`, 'pawl.yaml');
    expect(parse).toThrow(`notify.${key}`);
    expect(parse).not.toThrow('secret');
  }
});
