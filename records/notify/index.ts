import { hash } from 'node:crypto';
import { NotifyConfig } from '../../config/notify.ts';
import type { RunEvent } from '../../domain/events.ts';
import type { RunRecord } from '../../domain/record.ts';
import { contextKey, type RunContext } from '../../platform/runs/context.ts';
import { readSound } from '../../platform/runs/records.ts';
import { once, type Store } from '../../platform/store/store.ts';
import { newsOf } from './news.ts';

/**
 * Tells the webhook, once, that a run waits, is held or has failed. If that does not work, it resolves to an event for this
 * page of the journal.
 */
export async function notify(store: Store, record: RunRecord, page: number): Promise<RunEvent | undefined> {
  // A run that failed on its config has none, and is worth hearing of too.
  const context = await readSound<RunContext>(store, contextKey(record.id), 'context');
  const { urlEnv, format } = NotifyConfig.parse(context?.config.notify ?? {});
  const address = process.env[urlEnv]?.trim();
  if (!address && !context?.hasWebhook && urlEnv === NotifyConfig.parse({}).urlEnv) return undefined;
  const news = await newsOf(store, record);
  if (!news) return undefined;

  const occasion = record.approval?.expiresAt ?? record.events.findLast(({ code }) => code === 'held')?.at;
  const name = hash('sha256', `${news.title} ${occasion}`).slice(0, 12);
  const sent = await once(store, `runs/${record.id}/notified/${name}.json`, async () => {
    const { callWebhook } = await import('./webhook.ts');
    const why = address ? await callWebhook(address, format, news) : 'the worker has no such variable';
    return { page, why, at: new Date().toISOString() };
  });
  if (!sent.why || sent.page !== page) return undefined;
  return { at: sent.at, code: 'dropped', message: `The webhook in ${urlEnv} was not told: ${sent.why}.` };
}
