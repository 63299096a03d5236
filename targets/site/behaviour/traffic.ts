import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession } from 'puppeteer-core';
import type { Request } from './rules/observation.ts';

const MOST_RECORDS = 2000;
/** A request that takes longer is a stream or a long poll, and is not waited for again. */
const PATIENCE_MS = 5000;
/** These stay open, or end in another process where this session does not hear of it. */
const UNENDING = ['Document', 'EventSource', 'Media', 'WebSocket', 'Ping', 'Other'];

export const addressOn = (origin: string, url: string) =>
  (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url).replace(/[?#].*/, '');

/** Records a tab's requests and errors. */
export async function watchTraffic(session: CDPSession, origin: string) {
  const requests: Request[] = [];
  const errors: string[] = [];
  const byId = new Map<string, Request>();
  const open = new Set<string>();

  session.on('Network.requestWillBeSent', ({ requestId, loaderId, request: { method, url }, type = 'Other' }) => {
    if (!url.startsWith('http') || url.endsWith('/favicon.ico') || requests.length >= MOST_RECORDS) return;
    const request = { method, url: addressOn(origin, url), type };
    requests.push(request);
    byId.set(requestId, request);
    if (loaderId && !UNENDING.includes(type)) open.add(requestId);
  });
  const fail = (requestId: string, failure: string) => {
    const request = byId.get(requestId);
    if (request) request.failure ??= failure;
    open.delete(requestId);
  };
  session.on('Network.responseReceived', ({ requestId, response: { status } }) => {
    if (status >= 400) fail(requestId, `${status}`);
  });
  session.on('Network.loadingFinished', ({ requestId }) => open.delete(requestId));
  session.on('Network.loadingFailed', ({ requestId, canceled, errorText }) =>
    canceled ? open.delete(requestId) : fail(requestId, errorText),
  );

  const complain = (text = '') =>
    errors.length < MOST_RECORDS && errors.push(text.replaceAll(origin, '').replace(/\n.*/s, '').slice(0, 300));
  session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) =>
    complain(exception?.description ?? `${text} ${exception?.value}`),
  );
  session.on('Runtime.consoleAPICalled', ({ type, args }) => {
    if (type === 'error') complain(args.map(({ value, description }) => description ?? value).join(' '));
  });
  await Promise.all([session.send('Network.enable', { maxTotalBufferSize: 0 }), session.send('Runtime.enable')]);

  return {
    requests,
    errors,
    cut: () =>
      Object.entries({ requests, errors }).flatMap(([name, { length }]) =>
        length >= MOST_RECORDS ? [`${MOST_RECORDS} ${name}`] : [],
      ),
    /** Whether there was anything to wait for. */
    async drain(): Promise<boolean> {
      const waited = open.size > 0;
      for (const deadline = Date.now() + PATIENCE_MS; open.size > 0 && Date.now() < deadline; ) await sleep(5);
      open.clear();
      return waited;
    },
  };
}
