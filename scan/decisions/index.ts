import type { Detector, Knowledge } from '../detector.ts';
import { subjectGone } from './gone.ts';
import { leftOpen, overdueReview } from './overdue.ts';
import { productAbsent } from './products.ts';
import { isCarriedOut } from './record.ts';
import { supersededButAccepted } from './superseded.ts';

function noticeUnknownStatuses({ records, notice }: Knowledge) {
  for (const { path, unknownStatus } of records) {
    if (!unknownStatus) continue;
    notice(
      `${path}:${unknownStatus.line} has the status "${unknownStatus.text.trim().slice(0, 40)}", which pawl does not know, so only its review is checked. Start it with a word such as Proposed, Accepted or Superseded.`,
    );
  }
}

/** Stale decision records. Age alone makes no accepted record stale. */
export const records: Detector = {
  name: 'records',
  async detect(knowledge) {
    noticeUnknownStatuses(knowledge);
    const findings = [...supersededButAccepted(knowledge), ...(await subjectGone(knowledge))];
    for (const record of knowledge.records) {
      findings.push(...overdueReview(record, knowledge), ...(await leftOpen(record, knowledge)));
    }
    // A record that is stale already needs no second reason.
    const stale = new Set(findings.map(({ subject }) => subject));
    const inForce = knowledge.records.filter((record) => isCarriedOut(record) && !stale.has(record.path));
    return [...findings, ...(await productAbsent(inForce, knowledge))];
  },
};
