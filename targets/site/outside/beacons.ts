import thirdParties from 'third-party-web/nostats-subset.js';
import { parseJson } from '../../../platform/json.ts';
import type { Answer, Ask } from '../host/messages.ts';

/** In the list of third parties that Lighthouse uses. */
const TRACKERS = ['analytics', 'ad', 'tag-manager'];
/** The names under which services, and sites themselves, count a visit with a GET. */
const COUNTER =
  /\/(collect|beacon|pixel|track|tr|hit|ping|count|adsct|ga-audiences|(matomo|piwik)\.php|(__utm|__ptq|simple|pixel|beacon|track)\.gif)\/?$/i;
/** These count a visit even when they are loaded as a script. */
const CONVERSION = /\/pagead\/(viewthroughconversion|conversion|1p-[a-z-]+)\//;

/** A POST that only asks: a GraphQL query, or a search. */
function isQuery({ method, url, body }: Ask): boolean {
  if (method !== 'POST') return false;
  const operations = [parseJson(body.toString())].flat() as ({ query?: unknown } | null | undefined)[];
  const queries = operations.map((operation) => operation?.query);
  if (queries.some((query) => typeof query === 'string' && /\bmutation\b/.test(query))) return false;
  const isGraphql = queries.every((query) => typeof query === 'string' && /^\s*(query\b|fragment\b|\{)/.test(query));
  return (isGraphql && queries.length > 0) || /\/(_?m?search|multi[_-]search|query|queries)$/.test(url.pathname);
}

export const isRead = (ask: Ask) => ask.method === 'GET' || ask.method === 'HEAD' || isQuery(ask);

/** Whether a request only tells another host about the visit, whatever its method. */
export function isBeacon({ url, headers }: Ask): boolean {
  const destination = headers['sec-fetch-dest'] ?? 'empty';
  if (CONVERSION.test(url.pathname)) return true;
  if (destination !== 'image' && destination !== 'empty') return false;
  // Such an answer is closed to the page, so nothing that the page shows can depend on it.
  if (destination === 'empty' && headers['sec-fetch-mode'] === 'no-cors') return true;
  if (TRACKERS.includes(thirdParties.getEntity(url.href)?.category ?? ''))
    return url.search !== '' || destination === 'empty';
  // A picture has no use for the address of the page that shows it.
  return (
    url.search !== '' && (COUNTER.test(url.pathname) || (destination === 'image' && url.search.includes('localhost')))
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
