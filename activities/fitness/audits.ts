import type { Audit } from '../../domain/audits.ts';
import type { Run } from '../run.ts';
import { factsByPage } from './knowledge.ts';

/** The Lighthouse audits that the start or a kept commit fails. Empty where no page is measured. */
export const readAudits = async (run: Run, commit: string): Promise<Audit[]> =>
  (await factsByPage(run, commit)).flatMap(([, { audits = [] }]) => audits);
