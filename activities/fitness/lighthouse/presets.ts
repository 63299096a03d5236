import { basename } from 'node:path';
import { type Config, defaultConfig, desktopConfig, Gatherer, traceCategories } from 'lighthouse';
import Trace from 'lighthouse/core/gather/gatherers/trace.js';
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

/** Trace categories that are recorded only so that a trace can be opened in DevTools, or for audits of source code. */
const UNREAD_EVENTS = /rundown|timeline\.frame|latencyInfo|webdx/;

/**
 * Chrome takes the emulated screen's resize for an input, and Lighthouse then drops a layout shift that comes about half
 * a second into the load. Nobody touches these pages, so every shift counts.
 */
class UntouchedTrace extends Trace {
  override getArtifact() {
    const trace = super.getArtifact();
    for (const { name, args } of trace.traceEvents) {
      if (name === 'LayoutShift' && args.data) args.data.had_recent_input = false;
    }
    return trace;
  }
}

class MetricsTrace extends UntouchedTrace {
  override async startSensitiveInstrumentation({ driver }: Parameters<Trace['startSensitiveInstrumentation']>[0]) {
    const categories = traceCategories.filter((category) => !UNREAD_EVENTS.test(category)).join();
    await driver.defaultSession.sendCommand('Tracing.start', { categories, transferMode: 'ReturnAsStream' });
  }
}

/** A gatherer with an empty artifact, such as one that Lighthouse demands and no score reads. */
export class Nothing extends Gatherer {
  override meta: Gatherer['meta'] = { supportedModes: ['navigation'] };
  override getArtifact = () => [];
}

const FULL_ARTIFACTS = defaultConfig.artifacts?.map((artifact) =>
  artifact.id === 'Trace' ? { ...artifact, gatherer: UntouchedTrace } : artifact,
);

const FAST_ARTIFACTS = [
  { id: 'DevtoolsLog', gatherer: 'devtools-log' },
  { id: 'Trace', gatherer: MetricsTrace },
  { id: 'SourceMaps', gatherer: Nothing },
  // Recording coverage slows a page's scripts. Stock Lighthouse does it, so its blocking time includes that.
  { id: 'JsUsage', gatherer: 'js-usage', alwaysGather: true },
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

/** Stock Lighthouse with its own waits, throttling and scoring, less the work that no score depends on. */
export async function lighthouseConfig(device: SiteConfig['device'], depth: Depth): Promise<Config> {
  const full = depth === 'full';
  return {
    ...(await (full ? selection(CATEGORIES, [METRICS.bytes, ...ADVICE]) : selection(['performance'], [METRICS.bytes]))),
    artifacts: full ? FULL_ARTIFACTS : FAST_ARTIFACTS,
    settings: {
      ...(device === 'desktop' && desktopConfig.settings),
      output: full ? 'html' : [],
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
