import { fieldsOf } from '../decisions/fields.ts';
import { dueReview } from '../decisions/overdue.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { isArchived } from '../read/places.ts';

const MAY_HAVE_REVIEW = /review|revisit|r[ée]vis|revue|pr[üu]fung|wiedervorlage/i;
const TEMPLATE = /template|example/i;

function detect(knowledge: Knowledge): Detected[] {
  const records = new Set(knowledge.records.map(({ doc }) => doc));
  return knowledge.docs.flatMap((doc): Detected[] => {
    const { path, text } = doc.file;
    if (records.has(doc) || !MAY_HAVE_REVIEW.test(text) || isArchived(path) || TEMPLATE.test(path)) return [];
    // The front matter of a site's page may be a template, which is no loss.
    const fields = fieldsOf(doc, { ...knowledge.files, unreadable: [] });
    const due = dueReview({ doc, path, fields }, 'doc', knowledge);
    if (!due) return [];
    return [
      {
        type: 'documentation',
        subject: `review of ${path}`,
        importance: 40,
        ...due,
        task: `Review ${path}, and note the date in it.`,
        batch: {
          subject: 'overdue reviews',
          title: 'The reviews of several docs are overdue',
          task: 'Review the cited docs, and note the date in each.',
        },
      },
    ];
  });
}

/** Docs other than records whose own date for a review has passed. */
export const reviews: Detector = { name: 'reviews', detect };
