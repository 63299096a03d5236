import { parseFragment } from 'parse5';
import type { Audit } from '../../../../domain/audits.ts';
import { attribute, type Element, elementsIn, type Page } from './page.ts';

const LARGEST_PAINT_AUDITS = ['lcp-discovery-insight', 'lcp-breakdown-insight'];

/** Lighthouse shortens long values in a snippet with an ellipsis, and writes `src` as a whole address. */
function isShownAs(element: Element, shown: Element): boolean {
  const fileName = (each: Element) => attribute(each, 'src')?.split('/').at(-1);
  const agrees = (seen = '', written = '') =>
    seen.endsWith('…') ? written.startsWith(seen.slice(0, -1)) : seen === written;
  if (element.tagName !== shown.tagName) return false;
  const isNamed = ['id', 'class', 'alt'].every((name) => agrees(attribute(shown, name), attribute(element, name)));
  if (!isNamed) return false;
  const file = fileName(shown);
  return attribute(element, 'srcset') !== undefined || file?.endsWith('…') || file === fileName(element);
}

/** The element that Lighthouse saw as the page's largest paint, if it is in the markup. */
export function largestPaintIn(page: Page, audits: Audit[]): Element | undefined {
  const shown = audits
    .filter((audit) => audit.page === page.route && LARGEST_PAINT_AUDITS.includes(audit.id))
    .flatMap(({ items }) => items.flatMap(({ snippet }) => elementsIn(parseFragment(snippet ?? ''))));
  return page.elements.find((element) => element.sourceCodeLocation && shown.some((each) => isShownAs(element, each)));
}
