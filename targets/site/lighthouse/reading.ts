import { NetworkRecords, type Result, type RunnerResult } from 'lighthouse';
import type { Values } from '../../../domain/measurement/samples.ts';
import { firstLine } from '../../../domain/text.ts';
import { failingAudits } from './audits.ts';
import { lighthouseFailure, namedFailure, redirectFailure, statusFailure } from './failures.ts';
import { CATEGORIES, METRICS } from './presets.ts';
import type { Reading, SampleRequest } from './protocol.ts';
import { activeMsOf, largestPaintOf } from './trace.ts';

const MOST_NAMED = 10;

type Requests = Awaited<ReturnType<typeof NetworkRecords.request>>;

/** A score or a metric that Lighthouse could not compute is a failure, never a zero. */
function valuesOf(result: Result, { page, depth }: SampleRequest): Values {
  const required = (name: string, value: number | null | undefined, auditIds: string[]): [string, number] => {
    if (typeof value === 'number' && Number.isFinite(value)) return [name, value];
    const error = auditIds.map((id) => result.audits[id]?.errorMessage).find(Boolean);
    throw lighthouseFailure(page, error ?? `it has no value for ${name}.`);
  };
  const metrics = Object.entries(METRICS).map(([name, id]) => required(name, result.audits[id]?.numericValue, [id]));
  const scores = (depth === 'full' ? CATEGORIES : ['performance']).map((name) => {
    const { score, auditRefs = [] } = result.categories[name] ?? {};
    const scoredBy = auditRefs.filter(({ weight }) => weight > 0).map(({ id }) => id);
    return required(name, score && Math.round(score * 100), scoredBy);
  });
  return Object.fromEntries([...scores, ...metrics]);
}

function listed(intro: string, names: string[]): string[] {
  const unique = [...new Set(names)].sort().map((name) => firstLine(name));
  const more = unique.length > MOST_NAMED ? `, and ${unique.length - MOST_NAMED} more` : '';
  return unique.length > 0 ? [`${intro}: ${unique.slice(0, MOST_NAMED).join(', ')}${more}.`] : [];
}

function warningsOf(result: Result, requests: Requests, { page, site }: SampleRequest): string[] {
  const failed = requests
    .filter(({ statusCode, failed }) => statusCode >= 400 || (failed && statusCode < 0))
    .flatMap(({ url, statusCode }) => (url.startsWith('http') ? { url: new URL(url), statusCode } : []));
  const missing = failed
    .filter(({ url, statusCode }) => url.origin === site.origin && statusCode === 404)
    .map(({ url }) => url.pathname)
    // Browsers ask for /favicon.ico whether or not a page names it.
    .filter((path) => path !== '/favicon.ico');
  const foreign = failed.filter(({ url }) => url.origin !== site.origin).map(({ url }) => url.host);
  return [
    ...listed(`${page} names files that are missing`, missing),
    ...listed(`${page} is measured without files that did not load from`, foreign),
    ...result.runWarnings.map((warning) => `${page}: ${firstLine(warning.replaceAll(site.origin, ''), 400)}`),
  ];
}

/** What a finished Lighthouse run says about the page that was asked for. Throws if it says nothing usable. */
export async function toReading({ lhr, artifacts, report }: RunnerResult, request: SampleRequest): Promise<Reading> {
  const { page, site, advises } = request;
  const log = artifacts.DevtoolsLog ?? artifacts.DevtoolsLogError ?? [];
  const requests = await NetworkRecords.request(log, { computedCache: new Map() });
  const documents = requests.filter(({ resourceType }) => resourceType === 'Document');
  const main = documents.findLast(({ frameId, url }) => frameId === documents[0]?.frameId && url.startsWith('http'));

  // The address bar shows what a script did with the history; the last request shows where a failed load was going.
  for (const reached of [main?.url, lhr.finalDisplayedUrl]) {
    const failure = reached?.startsWith('http') && redirectFailure(page, site.origin + page, reached);
    if (failure) throw failure;
  }
  if (main && main.statusCode >= 400) throw statusFailure(page, main.statusCode);
  if (lhr.runtimeError) throw lighthouseFailure(page, `${lhr.runtimeError.message} (${lhr.runtimeError.code})`);
  // Lighthouse hands on a gatherer's error in place of its artifact.
  if (artifacts.Trace instanceof Error) throw new Error(`The browser gave no trace: ${artifacts.Trace.message}`);
  // Where Chrome saw no largest paint, Lighthouse makes one up from another event, and the page scores as if instant.
  if (largestPaintOf(artifacts.Trace.traceEvents) === undefined) throw namedFailure(page, 'NO_LCP');

  return {
    values: valuesOf(lhr, request),
    warnings: warningsOf(lhr, requests, request),
    activeMs: activeMsOf(artifacts.Trace.traceEvents),
    ...(advises && { audits: failingAudits(lhr, page, site.origin), report: String(report) }),
  };
}
