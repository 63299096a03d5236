import { basename } from 'node:path';
import { type Config, defaultConfig, desktopConfig, Gatherer } from 'lighthouse';
import { defaultSettings, nonSimulatedSettingsOverrides } from 'lighthouse/core/config/constants.js';
import { pageFunctions } from 'lighthouse/core/lib/page-functions.js';
import { Audit } from '../../../domain/audits.ts';
import type { SampleRequest } from './protocol.ts';
import { MetricsTrace } from './trace.ts';

export const CATEGORIES = Audit.shape.category.options;

/** The audit behind each raw metric. */
export const METRICS = {
  fcpMs: 'first-contentful-paint',
  lcpMs: 'largest-contentful-paint',
  tbtMs: 'total-blocking-time',
  cls: 'cumulative-layout-shift',
  speedIndexMs: 'speed-index',
  bytes: 'total-byte-weight',
};

/** Audits that have no weight in any score, but tell a builder what to change. */
const ADVICE = [
  'cache-insight',
  'cls-culprits-insight',
  'document-latency-insight',
  'dom-size-insight',
  'duplicated-javascript-insight',
  'font-display-insight',
  'forced-reflow-insight',
  'image-delivery-insight',
  'lcp-breakdown-insight',
  'lcp-discovery-insight',
  'legacy-javascript-insight',
  'network-dependency-tree-insight',
  'render-blocking-insight',
  'viewport-insight',
  'unminified-css',
  'unminified-javascript',
  'unused-css-rules',
  'unused-javascript',
  'bootup-time',
  'unsized-images',
];

/** A gatherer with an empty artifact, such as one that Lighthouse demands and no score reads. */
export class Nothing extends Gatherer {
  override meta: Gatherer['meta'] = { supportedModes: ['navigation'] };
  override getArtifact = () => [];
}

/** Recording coverage slows a page's scripts. Stock Lighthouse does it, so its blocking time includes that. */
const COVERAGE = { id: 'JsUsage', gatherer: 'js-usage', alwaysGather: true };
const TRACE = { id: 'Trace', gatherer: MetricsTrace };

const FULL_ARTIFACTS = defaultConfig.artifacts?.map(
  (artifact) => [COVERAGE, TRACE].find(({ id }) => id === artifact.id) ?? artifact,
);

const FAST_ARTIFACTS = [
  { id: 'DevtoolsLog', gatherer: 'devtools-log' },
  TRACE,
  { id: 'SourceMaps', gatherer: Nothing },
  COVERAGE,
];

/** An audit builds its `meta` anew on each read, and a run reads it thousands of times. This builds it once. */
async function loadAudit(path: string) {
  const { default: Stock } = await import(`lighthouse/core/audits/${path}.js`);
  return { implementation: Object.defineProperty(Stock, 'meta', { value: Stock.meta }) };
}

/** Lighthouse's own categories, with every audit that has a weight and those of `extras`. */
async function selection(ids: readonly string[], extras: string[]): Promise<Config> {
  const categories = Object.entries(defaultConfig.categories ?? {})
    .filter(([id]) => ids.includes(id))
    .map(([id, category]) => {
      const auditRefs = category.auditRefs.filter((audit) => audit.weight > 0 || extras.includes(audit.id));
      return [id, { ...category, auditRefs }] as const;
    });
  const wanted = new Set(categories.flatMap(([, { auditRefs }]) => auditRefs.map(({ id }) => id)));
  const paths = (defaultConfig.audits ?? []).map(String).filter((path) => wanted.has(basename(path)));
  return {
    audits: await Promise.all(paths.map(loadAudit)),
    categories: Object.fromEntries(categories),
    groups: defaultConfig.groups,
  };
}

/** Lighthouse waits this long after the load, the first paint, the last request and the last long task. */
const STOCK_WAIT_MS = {
  simulated: defaultSettings.pauseAfterLoadMs,
  applied: nonSimulatedSettingsOverrides.pauseAfterLoadMs,
};

/** The stock waits, unless a sample with those has shown that this build's page comes to rest sooner. */
function waitsOf({ throttling, activeMs = Number.POSITIVE_INFINITY }: SampleRequest) {
  const stock = STOCK_WAIT_MS[throttling];
  const pause = Math.min(stock, Math.ceil(1.5 * activeMs + 50));
  const isShort = pause < stock;
  return {
    pauseAfterFcpMs: pause,
    pauseAfterLoadMs: pause,
    networkQuietThresholdMs: pause,
    cpuQuietThresholdMs: isShort ? 0 : stock,
  };
}

/** Stock Lighthouse with its own throttling and scoring, less the work that no score depends on. */
export async function lighthouseConfig(request: SampleRequest): Promise<Config> {
  const { device, depth, throttling, advises } = request;
  const waits = waitsOf(request);
  // With applied throttling, Lighthouse raises each wait to these, and has no setting against it.
  Object.assign(nonSimulatedSettingsOverrides, waits);
  const full = depth === 'full';
  return {
    ...(await selection(full ? CATEGORIES : ['performance'], [METRICS.bytes, ...(advises ? ADVICE : [])])),
    artifacts: full ? FULL_ARTIFACTS : FAST_ARTIFACTS,
    settings: {
      ...(device === 'desktop' && desktopConfig.settings),
      ...waits,
      throttlingMethod: throttling === 'applied' ? 'devtools' : 'simulate',
      output: advises ? 'html' : [],
      disableFullPageScreenshot: true,
      // Each sample has a context of its own, which is blank already.
      skipAboutBlank: true,
    },
  };
}

/**
 * Lighthouse spins the CPU for a second before each run, for a figure in the report's footer that no score reads.
 * It has no setting for that, so this replaces the function, for the whole process.
 */
export function skipCpuBenchmark() {
  pageFunctions.computeBenchmarkIndex = () => 0;
}
