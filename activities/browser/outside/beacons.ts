import thirdParties from 'third-party-web/nostats-subset.js';
import type { Answer, Ask } from '../host/messages.ts';

/** In the list of third parties that Lighthouse uses. */
const TRACKERS = ['analytics', 'ad', 'tag-manager'];
/** The names under which services, and sites themselves, count a visit with a GET. */
const COUNTER = /\/(collect|beacon|pixel|track|tr|hit|ping|(matomo|piwik)\.php|(__utm|pixel|beacon|track)\.gif)\/?$/i;

export const isRead = ({ method }: Ask) => method === 'GET' || method === 'HEAD';

/** Whether a request only tells another host about the visit, whatever its method. */
export function isBeacon({ url, headers }: Ask): boolean {
  const destination = headers['sec-fetch-dest'] ?? 'empty';
  if (destination !== 'image' && destination !== 'empty') return false;
  // Such an answer is closed to the page, so nothing that the page shows can depend on it.
  if (destination === 'empty' && headers['sec-fetch-mode'] === 'no-cors') return true;
  return (
    url.search !== '' &&
    (COUNTER.test(url.pathname) || TRACKERS.includes(thirdParties.getEntity(url.href)?.category ?? ''))
  );
}

/** What a page is told of a request that was not sent: that all went well. */
export const acknowledge = ({ headers }: Ask): Answer => ({
  status: 204,
  headers: {
    'access-control-allow-origin': headers.origin ?? '*',
    'access-control-allow-credentials': 'true',
    'access-control-allow-methods': headers['access-control-request-method'] ?? '*',
    'access-control-allow-headers': headers['access-control-request-headers'] ?? '*',
  },
});
