import type { Audit } from '../domain/audits.ts';
import type { Throttling } from '../domain/measurement/results.ts';
import type { Depth, Values } from '../domain/measurement/samples.ts';
import type { Control } from '../targets/site/behaviour/rules/observation.ts';
import type { Checkout } from './confinement/types.ts';
import type { Run } from './runs/run.ts';

/**
 * One way to put numbers on a commit. Made once a worker, so it can keep a browser warm from one activity to the next.
 */
export interface FitnessSignal {
  /** Equal for two builds only if they serve the same bytes. Undefined where that cannot be known, as for a server. */
  fingerprint(run: Run, build: Checkout): Promise<string | undefined>;
  /** Makes a build ready to sample. Called with the machine's quiet lock held; two sides are open at once. */
  open(run: Run, build: Checkout, signal: AbortSignal): Promise<Side>;
  /** Ends whatever was kept warm. */
  close(): Promise<void>;
}

/** One build, ready to be sampled, one sample at a time. */
export interface Side extends AsyncDisposable {
  /**
   * A source is a configured page, or `command`. Throws an `unmeasurable` `PawlError` that names the cause if a number
   * is missing or the sample outlasts the signal's `timeout` key.
   */
  sample(source: string, depth: Depth, throttling?: Throttling): Promise<Reading>;
}

export interface Reading {
  values: Values;
  /** What the user should know though it stops nothing, such as files that the page names and that are missing. */
  warnings: string[];
  /** From a build's first full sample of a page: the audits that it failed. */
  audits?: Audit[];
  /** From that sample too: Lighthouse's own report, as HTML. */
  report?: string;
  /** For how long a page stays active after its load. */
  activeMs?: number;
  /** From one simulated sample of each build: whether its largest paint waits for a script file. */
  paintedByScript?: boolean;
  /** From an input sample: the controls that were used. */
  controls?: Control[];
}
