import type { SiteConfig } from '../../../config/lighthouse.ts';
import type { Audit } from '../../../domain/audits.ts';
import type { Throttling } from '../../../domain/measurement/results.ts';
import type { Depth, Values } from '../../../domain/measurement/samples.ts';
import type { Reason } from '../../../domain/reasons.ts';
import type { Control } from '../behaviour/rules/observation.ts';
import type { Site } from '../tab.ts';

/** What the worker asks of the process that runs Lighthouse. */
export interface SampleRequest {
  site: Site;
  page: string;
  device: SiteConfig['device'];
  depth: Depth;
  throttling: Throttling;
  /** The site's server has not served this page yet, and may be slow the first time. */
  coldServer: boolean;
  /** How long this build's page stays active after its load, if an earlier sample has shown that. */
  activeMs?: number | undefined;
  /** Whether a full sample also gives the failing audits and the report. Once for each build is enough. */
  advises?: boolean;
  /** Whether to find out if script paints the page. */
  probesPaint?: boolean;
  /** For an `input` sample: the controls to use, or how many to choose. */
  controls?: Control[] | number;
}

export type Reply =
  | { kind: 'ready' }
  | { kind: 'reading'; reading: Reading }
  /** `spent`: a run was left halfway, and Lighthouse cannot start another in that process. */
  | { kind: 'failure'; reason: Reason; spent: boolean; isLasting: boolean };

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
