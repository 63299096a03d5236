import { type Artifacts, type IcuMessage, traceCategories } from 'lighthouse';
import Trace from 'lighthouse/core/gather/gatherers/trace.js';
import { Graph } from 'lighthouse/core/lib/lantern/lantern.js';

type Events = Artifacts['Trace']['traceEvents'];

/** Trace categories that are recorded only so that a trace can be opened in DevTools, or for audits of source code. */
const UNREAD_EVENTS = /rundown|timeline\.frame|latencyInfo|webdx/;

/** Under applied throttling, Lighthouse computes blocking time only if the trace ends with five quiet seconds. */
const QUIET_MICROSECONDS = 5_250_000;

const endOf = (events: Events) => events.reduce((last, { ts, dur = 0 }) => Math.max(last, ts + dur), 0);

/**
 * Stands for the quiet that this sample, or an earlier one of the same build, has waited out. On a busy machine the
 * trace may show a long task in that time although the page saw none.
 */
function appendQuiet(events: Events) {
  const [{ pid, tid }] = events as [Events[number]];
  const ts = endOf(events) + QUIET_MICROSECONDS;
  events.push({ name: 'Quiet', cat: 'pawl', ph: 'I', pid, tid, ts, dur: 0, args: {} });
}

const isTimeout = (warning: string | IcuMessage) =>
  typeof warning !== 'string' && warning.i18nId.endsWith('warningTimeout');

/**
 * Chrome takes the emulated screen's resize for an input, and Lighthouse then drops a layout shift that comes about half
 * a second into the load. Nobody touches these pages, so every shift counts.
 */
export class MetricsTrace extends Trace {
  override async startSensitiveInstrumentation({ driver }: Parameters<Trace['startSensitiveInstrumentation']>[0]) {
    const categories = traceCategories.filter((category) => !UNREAD_EVENTS.test(category)).join();
    await driver.defaultSession.sendCommand('Tracing.start', { categories, transferMode: 'ReturnAsStream' });
  }

  override getArtifact(context?: Parameters<Trace['startSensitiveInstrumentation']>[0]) {
    const trace = super.getArtifact();
    const { throttlingMethod, cpuQuietThresholdMs } = context?.settings ?? {};
    const neverRested = context?.baseArtifacts.LighthouseRunWarnings.some(isTimeout);
    if (throttlingMethod === 'devtools' && (cpuQuietThresholdMs === 0 || !neverRested)) appendQuiet(trace.traceEvents);
    for (const { name, args } of trace.traceEvents) {
      if (name === 'LayoutShift' && args.data) args.data.had_recent_input = false;
    }
    return trace;
  }
}

/**
 * The simulation multiplies each task's length by the phone's slowness, and with it the time for which the task only
 * waited for a core. This makes it take the thread's own time, for the whole process. A task that waits for a
 * synchronous request keeps its whole length.
 */
export function simulateFromThreadTime() {
  Object.defineProperty(Graph.CPUNode.prototype, 'duration', {
    get(this: Graph.CPUNode) {
      const wall = this.endTime - this.startTime;
      const { tdur = wall } = this.event as { tdur?: number };
      const waits = this.childEvents.some(({ name }) => name === 'XHRLoad');
      return waits ? wall : Math.min(wall, tdur);
    },
  });
}

const ACTIVITY = /^(FunctionCall|Layout|Paint|Animation|ResourceSendRequest|ResourceFinish)$/;

/** Lighthouse's own scripts have no address, and their functions have one of its making. */
function isActivity({ name, args }: Events[number]): boolean {
  const url = args.data?.url ?? '';
  return name === 'EvaluateScript' ? url.startsWith('http') : ACTIVITY.test(name) && !url.startsWith('_lighthouse');
}

/** For how long after its load and its first paint a page still ran script, fetched or drew. */
export function activeMsOf(events: Events): number {
  const isMilestone = ({ name, args }: Events[number]) =>
    name === 'firstContentfulPaint' || (name === 'MarkLoad' && args.data?.isMainFrame);
  // Lighthouse counts from the first of each, in whatever frame. To count from an earlier time only lengthens the wait.
  const firsts = Map.groupBy(events.filter(isMilestone), ({ name }) => name).values();
  const loaded = Math.max(0, ...firsts.map((ofName) => Math.min(...ofName.map(({ ts }) => ts))));
  return Math.max(0, endOf(events.filter(isActivity)) - loaded) / 1000;
}

/** The area of the largest paint, in CSS pixels. Undefined if Chrome saw none. */
export function largestPaintOf(events: Events): number | undefined {
  const paints = events.filter(({ name }) => /LargestContentfulPaint::Candidate/i.test(name));
  return paints.length > 0 ? Math.max(...paints.map(({ args }) => args.data?.size ?? 0)) : undefined;
}

export const loadsScripts = (events: Events) =>
  events.some(({ name, args }) => name === 'ResourceSendRequest' && args.data?.resourceType === 'Script');
