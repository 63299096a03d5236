import { unescape as decode } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NotifyConfig } from '../../config/notify.ts';
import { isWithheld, targetOf } from '../../platform/confinement/addresses.ts';
import { openConnection } from '../../platform/http.ts';
import type { News } from './news.ts';

/** For all attempts together, since the run's result waits for them. */
const LONGEST_MS = 10_000;
const PAUSES_MS = [500, 2000];

const json = (value: object) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });

/** These three are all that Slack reads as control characters, in mentions and links. */
const forSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** ntfy's apps make a link of any address, and one that an agent wrote must not look like pawl's. */
const unlinked = (text: string) => text.replaceAll('://', '[:]//').replace(/\.(?=[a-z]{2,}\/)|(?<=\bwww)\./gi, '[.]');

const FORMATS = {
  ntfy: ({ event, title, message }: News) => ({
    headers: { title, tags: event === 'failed' ? 'warning' : 'inbox_tray' },
    body: unlinked(message),
  }),
  // The block is what the channel shows, and `text` what a notification does. Only in a block is an address no link.
  slack: ({ title, message }: News) =>
    json({
      blocks: [{ type: 'section', text: { type: 'plain_text', text: `${title}\n${message}`, emoji: false } }],
      text: forSlack(`${title}\n${message}`),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    }),
  json,
};

function formatOf({ hostname }: URL) {
  if (hostname === 'hooks.slack.com') return 'slack';
  return /(^|\.)ntfy\./.test(hostname) ? 'ntfy' : 'json';
}

/** Resolves to why it failed, if it did. That never holds the address, or anything that the other side said. */
export async function callWebhook(address: string, format: NotifyConfig['format'], news: News) {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return 'it is not an http or https address';
  if (isWithheld(targetOf(address).host)) return 'PAWL_OFFLINE is set';
  const { headers, body } = FORMATS[format ?? formatOf(url)](news);
  const login = (url.username || url.password) && Buffer.from(decode(`${url.username}:${url.password}`));
  const request = {
    method: 'POST',
    body,
    headers: { ...headers, ...(login && { authorization: `Basic ${login.toString('base64')}` }) },
  };
  const deadline = AbortSignal.timeout(LONGEST_MS);
  await using connection = openConnection(deadline);

  async function attempt(target: string): Promise<{ why?: string; mayPass?: boolean }> {
    try {
      const { ok, status } = await connection.send(target, request);
      return ok ? {} : { why: `it answered ${status}`, mayPass: status === 429 || status >= 500 };
    } catch (error) {
      if (deadline.aborted) return { why: `it did not answer in ${LONGEST_MS / 1000} s` };
      const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
      return {
        why: code ? `it could not be reached (${code})` : 'it redirects, or speaks no HTTP',
        mayPass: Boolean(code),
      };
    }
  }

  const target = `${url.origin}${url.pathname}${url.search}`;
  let outcome = await attempt(target);
  for (const pause of PAUSES_MS) if (outcome.mayPass) outcome = await sleep(pause).then(() => attempt(target));
  return outcome.why;
}
