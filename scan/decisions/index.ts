import type { Detector } from '../detector.ts';
import { subjectGone } from './gone.ts';
import { leftOpen, overdueReview } from './overdue.ts';
import { supersededButAccepted } from './superseded.ts';

/** Stale decision records. Age alone makes no accepted record stale. */
export const records: Detector = {
  name: 'records',
  async detect(knowledge) {
    const findings = [...supersededButAccepted(knowledge), ...(await subjectGone(knowledge))];
    for (const record of knowledge.records) {
      findings.push(...overdueReview(record, knowledge), ...(await leftOpen(record, knowledge)));
    }
    return findings;
  },
};
