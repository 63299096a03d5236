import type { SiteConfig } from '../../../config/lighthouse.ts';
import type { Throttling } from '../../../domain/measurement/results.ts';
import type { Depth } from '../../../domain/measurement/samples.ts';
import type { Reason } from '../../../domain/reasons.ts';
import type { Reading } from '../../../platform/target.ts';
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
  | { kind: 'failure'; reason: Reason; spent: boolean };
