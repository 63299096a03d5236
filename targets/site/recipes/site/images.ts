import type { Declaration } from 'postcss';
import sharp, { type Sharp } from 'sharp';
import { attribute, type Element, has, type Page } from './page.ts';
import type { Site, Source } from './site.ts';

const LEAST_BYTES = 8 * 1024;
const MOST_PIXELS = 40_000_000;
/** A smaller saving is not worth a binary file in the history. */
const MOST_SHARE = 0.8;
/** Peak signal-to-noise ratio, in decibels. */
const LEAST_FIDELITY = 36;

const picture = (bytes: Buffer) => sharp(bytes, { limitInputPixels: MOST_PIXELS });

/** The format and the size as displayed, or undefined for a file that is no image, or too large a one. */
export async function inspect(site: Site, source: Source) {
  try {
    const { format, autoOrient } = await picture(site.bytes(source)).metadata();
    return { format, ...autoOrient };
  } catch (error) {
    return void site.note(`${source.path} cannot be read as an image: ${(error as Error).message}`);
  }
}

/** The same, for a still JPEG or PNG that is heavy enough to be worth encoding again. */
export async function inspectHeavy(site: Site, source: Source) {
  const bytes = site.bytes(source);
  if (bytes.length < LEAST_BYTES || !/\.(jpe?g|png)$/i.test(source.path)) return undefined;
  const facts = await inspect(site, source);
  // An animated PNG declares itself before its pixels, and would be read as its first frame.
  const isStill =
    facts?.format === 'jpeg' || (facts?.format === 'png' && !bytes.subarray(0, bytes.indexOf('IDAT')).includes('acTL'));
  return isStill ? facts : undefined;
}

async function fidelity(original: Sharp, encoded: Buffer) {
  const pixels = (image: Sharp) =>
    image.autoOrient().flatten({ background: 'grey' }).toColourspace('srgb').raw().toBuffer();
  const [before, after] = await Promise.all([pixels(original), pixels(picture(encoded))]);
  const squares = before.reduce((total, value, index) => total + (value - (after[index] ?? 0)) ** 2, 0);
  return 10 * Math.log10((255 ** 2 * before.length) / squares);
}

/** The first of these encodings that looks the same as the source, if it is clearly smaller. */
export async function reencode(site: Site, source: Source, encodings: ((image: Sharp) => Sharp)[], width?: number) {
  const bytes = site.bytes(source);
  const original = () => (width ? picture(bytes).autoOrient().resize({ width }) : picture(bytes));
  try {
    for (const encode of encodings) {
      const encoded = await encode(original()).toBuffer();
      if (encoded.length > bytes.length * MOST_SHARE) break;
      if ((await fidelity(original(), encoded)) >= LEAST_FIDELITY) return encoded;
    }
    site.note(`${source.path} gets no smaller without visible loss`);
  } catch (error) {
    site.note(`${source.path} cannot be encoded again: ${(error as Error).message}`);
  }
  return undefined;
}

/** An image whose one file is known: no `<picture>` or `srcset` chooses among several. */
export const isPlainImage = (image: Element) =>
  !has(image, 'srcset', 'data-src', 'data-srcset') && image.parentNode?.nodeName !== 'picture';

const WIDTH = /^(min-|max-)?(width|inline-size)$/i;
const HEIGHT = /^((min-|max-)?(height|block-size)|aspect-ratio|all)$/i;

export const widthRules = (declared: Declaration[]) => declared.filter(({ prop }) => WIDTH.test(prop));

type Size = { width: number; height: number };

/** Gives an image its own width and height, where that cannot change the size that it is shown at. */
export function reserveSpace(page: Page, image: Element, size: Size, declared: Declaration[]): boolean {
  const heights = declared.filter(({ prop }) => HEIGHT.test(prop));
  if (has(image, 'width', 'height') || heights.some(({ value }) => value !== 'auto')) return false;

  // Where a rule sets the width, the attribute would hold the height still, and distort the image.
  const followsWidth = heights.some(({ prop, parent }) => prop === 'height' && isForEveryImage(parent));
  if (widthRules(declared).length > 0 && !followsWidth) {
    if (page.hasContentPolicy) return false;
    const style = attribute(image, 'style')?.trim().replace(/;$/, '');
    page.set(image, 'style', style ? `${style}; height: auto` : 'height: auto');
  }
  page.set(image, 'width', String(size.width));
  page.set(image, 'height', String(size.height));
  return true;
}

/** A style attribute, or an unconditional rule for `img`. */
const isForEveryImage = (parent: Declaration['parent']) =>
  parent?.type === 'root' ||
  (parent?.type === 'rule' && parent.parent?.type === 'root' && parent.selectors.includes('img'));
