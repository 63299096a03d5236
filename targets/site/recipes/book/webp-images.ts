import { posix } from 'node:path';
import type { Declaration } from 'postcss';
import type { Sharp } from 'sharp';
import { inspectHeavy, isPlainImage, reencode, reserveSpace, widthRules } from '../site/images.ts';
import { attribute, type Element, has, linksTo, onEachPage, type Page, repointPreloads } from '../site/page.ts';
import { codeOf } from '../site/scripts.ts';
import { mayMatch, namesIn } from '../site/selectors.ts';
import type { Site, Source } from '../site/site.ts';
import { cascadeOf, editStyles, replaceUrls, urlsIn } from '../site/styles.ts';
import { resolve, sibling, siblingReference } from '../site/urls.ts';
import type { Recipe } from './recipe.ts';

const WEBP = '.webp';
/** For a phone and a laptop. An image gets a copy at each width that it exceeds by half. */
const WIDTHS = [800, 1600];

const ENCODINGS = [{ quality: 80 }, { quality: 90 }, { quality: 96 }, { lossless: true }].map(
  (options) => (image: Sharp) =>
    image
      .autoOrient()
      .keepIccProfile()
      .webp({ ...options, smartSubsample: true }),
);

async function addCopy(site: Site, source: Source, ending: string, width?: number) {
  const path = sibling(source.path, ending);
  const copy = site.mayEdit(path) && (await reencode(site, source, ENCODINGS, width));
  return Boolean(copy && site.create(path, copy));
}

/** Offers smaller copies of an image that its styles hold to the width of its container, and so of the screen. */
async function addWidths(page: Page, image: Element, source: Source, declared: Declaration[]) {
  const size = await inspectHeavy(page.site, source);
  const rules = widthRules(declared);
  const isFluid =
    rules.length > 0 && rules.every(({ prop, value }) => !prop.startsWith('min-') && /^(100|\d\d?)%$/.test(value));
  const widths = WIDTHS.filter((width) => size && size.width >= width * 1.5);
  const reference = attribute(image, 'src')?.trim() ?? '';
  if (!size || !isFluid || widths.length === 0 || /[\s,]/.test(reference) || has(image, 'sizes')) return;
  if (declared.some(({ prop }) => prop === 'object-fit')) return;
  // Without a `width`, the image would take its size from `sizes`.
  if (!has(image, 'width') && !reserveSpace(page, image, size, declared)) return;

  const offers: string[] = [];
  for (const width of widths) {
    const ending = `-${width}w${WEBP}`;
    if (await addCopy(page.site, source, ending, width))
      offers.push(`${siblingReference(reference, ending)} ${width}w`);
  }
  page.set(image, 'srcset', [...offers, `${siblingReference(reference, WEBP)} ${size.width}w`].join(', '));
  page.set(image, 'sizes', '100vw');
}

/** The originals stay: other pages, feeds and other sites may link to them. */
async function showWebpCopies(page: Page) {
  const { site } = page;
  const scripts = page.all('script').map((script) => codeOf(page, script) ?? '');
  const converted = new Map<string, boolean>();

  async function convert(source: Source) {
    if (scripts.some((code) => code.includes(posix.basename(source.path)))) {
      site.note(`${source.path} is named by a script`);
      return false;
    }
    const isDone = Boolean(await inspectHeavy(site, source)) && (await addCopy(site, source, WEBP));
    if (isDone) repointPreloads(page, source, WEBP);
    return isDone;
  }

  async function hasCopy(source: Source | undefined) {
    if (source && !converted.has(source.path)) converted.set(source.path, await convert(source));
    return source && converted.get(source.path);
  }

  async function withCopies(value: string, base: URL) {
    const ready = new Set<string>();
    for (const reference of urlsIn(value)) if (await hasCopy(site.find(resolve(reference, base)))) ready.add(reference);
    return replaceUrls(value, (reference) => (ready.has(reference) ? siblingReference(reference, WEBP) : reference));
  }

  const cascade = cascadeOf(page);
  // A `srcset` would win over a `src` that a script sets later, as a gallery does.
  const swapsImages = scripts.some((code) => /\.src\s*=[^=]|["']src["']\s*,/.test(code));
  for (const image of page.all('img').filter(isPlainImage)) {
    const source = page.sourceOf(image, 'src');
    if (!source || !(await hasCopy(source))) continue;
    page.set(image, 'src', siblingReference(attribute(image, 'src') ?? '', WEBP));
    const isPreloaded = linksTo(page, source).length > 0;
    if (cascade && !swapsImages && !isPreloaded) await addWidths(page, image, source, cascade(image));
  }

  for (const element of page.elements.filter((each) => each.sourceCodeLocation && each.tagName !== 'img')) {
    const style = attribute(element, 'style') ?? '';
    const next = await withCopies(style, page.base);
    if (next !== style) page.set(element, 'style', next);
  }

  const names = namesIn(page);
  await editStyles(page, async (root, base) => {
    const backgrounds: Declaration[] = [];
    root.walkDecls(/^background(-image)?$/i, (each) => void backgrounds.push(each));
    for (const each of backgrounds) {
      const isUsed = each.parent?.type === 'rule' && mayMatch(each.parent.selector, names);
      if (isUsed && !each.value.includes('type(')) each.value = await withCopies(each.value, base);
    }
  });
}

export const webpImages: Recipe = {
  name: 'webp-images',
  title: 'Show WebP copies of heavy images, sized for the screen',
  upkeep: 'After you replace an image, make its .webp copies again.',
  audits: ['image-delivery-insight'],
  steps: [onEachPage(showWebpCopies)],
};
