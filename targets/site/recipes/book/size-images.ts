import type { Audit } from '../../../../domain/audits.ts';
import { inspect, isPlainImage, reserveSpace } from '../site/images.ts';
import { largestPaintIn } from '../site/largest-paint.ts';
import { has, onEachPage, type Page } from '../site/page.ts';
import { cascadeOf } from '../site/styles.ts';
import type { Recipe } from './recipe.ts';

/** Without a layout to ask, this many images are taken to be on the first screen. */
const FIRST_SCREEN = 3;

async function sizeAndLazyLoad(page: Page, audits: Audit[]) {
  const cascade = cascadeOf(page);
  const images = page.all('img');
  const largest = largestPaintIn(page, audits);
  const lastEager = Math.max(FIRST_SCREEN - 1, largest ? images.indexOf(largest) : 0);

  for (const [index, image] of images.entries()) {
    const source = isPlainImage(image) ? page.sourceOf(image, 'src') : undefined;
    // An SVG may have no size of its own, and take that of its container.
    const size = source && !/\.svgz?$/i.test(source.path) && (await inspect(page.site, source));
    if (!size) continue;
    const isSized =
      (has(image, 'width') && has(image, 'height')) || (cascade && reserveSpace(page, image, size, cascade(image)));
    // An image without a size would shift the page when it is scrolled to.
    if (isSized && index > lastEager && !has(image, 'loading', 'fetchpriority', 'onload'))
      page.set(image, 'loading', 'lazy');
  }
}

export const sizeImages: Recipe = {
  name: 'size-images',
  title: 'Reserve space for images and load the later ones lazily',
  audits: ['unsized-images', 'cls-culprits-insight', 'total-byte-weight'],
  steps: [onEachPage(sizeAndLazyLoad)],
};
