import type { Audit } from '../../../../domain/audits.ts';
import type { Site } from '../site/site.ts';

/** One general change to a site. Applied to its own result, it changes nothing. */
export interface Recipe {
  name: string;
  title: string;
  /** What whoever adopts it must do from then on. */
  upkeep?: string | undefined;
  /** It is tried when one of these Lighthouse audits fails. */
  audits: string[];
  steps: ((site: Site, audits: Audit[]) => Promise<void>)[];
}
