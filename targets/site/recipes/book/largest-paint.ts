import type { Audit } from '../../../../domain/audits.ts';
import { largestPaintIn } from '../site/largest-paint.ts';
import { type Element, has, linksTo, onEachPage, type Page, tokens } from '../site/page.ts';
import { cascadeOf, urlsIn } from '../site/styles.ts';
import { resolve } from '../site/urls.ts';
import type { Recipe } from './recipe.ts';

function preloadBackground(page: Page, element: Element) {
  const backgrounds = cascadeOf(page)?.(element).filter(({ prop }) => /^background(-image)?$/i.test(prop)) ?? [];
  const [reference, ...others] = new Set(backgrounds.flatMap(({ value }) => urlsIn(value)));
  const source = page.site.find(resolve(reference, page.base));
  if (!reference || !source) return;
  // Some screens would fetch an image that they never show.
  if (others.length > 0 || backgrounds.some(({ parent }) => parent?.parent?.type === 'atrule')) {
    return page.site.note(`the background of the largest paint in ${page.path} depends on the screen`);
  }
  if (linksTo(page, source).length > 0) return;
  page.addToHead(`<link rel="preload" as="image" href=${page.quoted(reference)} fetchpriority="high">`);
}

function hurryLargestPaint(page: Page, audits: Audit[]) {
  const element = largestPaintIn(page, audits);
  if (!element) return;
  if (element.tagName !== 'img') return preloadBackground(page, element);
  if (tokens(element, 'loading').includes('lazy')) page.set(element, 'loading', 'eager');
  if (!has(element, 'fetchpriority')) page.set(element, 'fetchpriority', 'high');
}

export const largestPaint: Recipe = {
  name: 'largest-paint',
  title: 'Fetch the image of the largest paint first',
  audits: ['lcp-discovery-insight'],
  steps: [onEachPage(hurryLargestPaint)],
};
