import { basename } from 'node:path';
import { type Config, defaultConfig, desktopConfig, Gatherer } from 'lighthouse';
import { pageFunctions } from 'lighthouse/core/lib/page-functions.js';
import type { SiteConfig } from '../../../config/lighthouse.ts';
import { Audit } from '../../../domain/audits.ts';
import type { Depth } from '../../../domain/measurement/samples.ts';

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

const FAST_AUDITS = [...Object.values(METRICS), 'network-requests'];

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

const scored = (category: string) =>
  defaultConfig.categories?.[category]?.auditRefs.filter(({ weight }) => weight > 0) ?? [];

const FULL_AUDITS = [...FAST_AUDITS, ...CATEGORIES.flatMap(scored).map(({ id }) => id), ...ADVICE];

/** Stands in for an artifact that Lighthouse demands and no score reads. */
class Nothing extends Gatherer {
  override meta: Gatherer['meta'] = { supportedModes: ['navigation'] };
  override getArtifact = () => [];
}

const FAST: Config = {
  artifacts: [
    { id: 'DevtoolsLog', gatherer: 'devtools-log' },
    { id: 'Trace', gatherer: 'trace' },
    { id: 'SourceMaps', gatherer: Nothing },
    // Recording coverage slows a page's scripts. Stock Lighthouse does it, so its blocking time includes that.
    { id: 'JsUsage', gatherer: 'js-usage', alwaysGather: true },
  ],
  audits: defaultConfig.audits?.filter((path) => FAST_AUDITS.includes(basename(String(path)))),
  categories: { performance: { title: 'Performance', auditRefs: scored('performance') } },
  groups: defaultConfig.groups,
};

/** Stock Lighthouse with its own waits, throttling and scoring, less the work that no score depends on. */
export const lighthouseConfig = (device: SiteConfig['device'], depth: Depth): Config => ({
  ...(depth === 'fast' ? FAST : { extends: 'lighthouse:default' }),
  settings: {
    ...(device === 'desktop' && desktopConfig.settings),
    onlyAudits: depth === 'fast' ? FAST_AUDITS : FULL_AUDITS,
    output: depth === 'full' ? 'html' : [],
    disableFullPageScreenshot: true,
    // Each sample has a context of its own, which is blank and empty already.
    skipAboutBlank: true,
  },
});

/**
 * Lighthouse spins the CPU for a second before each run, for a figure in the report's footer that no score reads.
 * It has no setting for that, so this replaces the function, for the whole process.
 */
export function skipCpuBenchmark() {
  pageFunctions.computeBenchmarkIndex = () => 0;
}
