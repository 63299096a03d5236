import type { Browser } from 'puppeteer-core';

export interface Guard {
  /** Lets requests of any kind go to the origin of a site under test. */
  trust(origin: string): void;
  /** Stands aside during `work`, for a login that has to post to another host. */
  lifted<Value>(work: () => Promise<Value>): Promise<Value>;
}

/** Stops every request that could change data elsewhere. It sits on the browser, so workers and popups pass it too. */
export async function guardRequests(browser: Browser): Promise<Guard> {
  const trusted = new Set<string>();
  let standing = true;
  const session = await browser.target().createCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const isTrusted = trusted.has(URL.parse(request.url)?.origin ?? '');
    const allowed = !standing || ['GET', 'HEAD'].includes(request.method) || isTrusted;
    const answer = allowed
      ? session.send('Fetch.continueRequest', { requestId })
      : session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    // Its tab may have closed in the meantime.
    answer.catch(() => {});
  });
  await session.send('Fetch.enable');
  return {
    trust: (origin) => void trusted.add(origin),
    async lifted(work) {
      standing = false;
      try {
        return await work();
      } finally {
        standing = true;
      }
    },
  };
}
