import type { Root } from 'postcss';
import { attribute, onEachPage, type Page } from '../site/page.ts';
import { editStyles, stylesheetLinks } from '../site/styles.ts';
import type { Recipe } from './recipe.ts';

/** In place of an icon, a fallback font shows a box or a word. */
const ICONS = /icon|awesome|glyph|symbol|fontello|icomoon/i;

function swapFontFaces(root: Root) {
  root.walkAtRules(/^font-face$/i, (face) => {
    const declared = (name: string) =>
      face.nodes?.find((node) => node.type === 'decl' && node.prop.toLowerCase() === name);
    const family = declared('font-family');
    if (family?.type !== 'decl' || ICONS.test(family.value) || declared('font-display')) return;
    family.cloneAfter({ prop: 'font-display', value: 'swap' });
  });
}

function swapGoogleFonts(page: Page) {
  for (const link of stylesheetLinks(page)) {
    const url = page.address(link, 'href');
    if (url?.host !== 'fonts.googleapis.com' || !url.search || url.searchParams.has('display') || ICONS.test(url.href))
      continue;
    page.set(link, 'href', `${attribute(link, 'href')?.trim()}&display=swap`);
  }
}

function swapFonts(page: Page) {
  swapGoogleFonts(page);
  return editStyles(page, swapFontFaces);
}

export const fontDisplay: Recipe = {
  name: 'font-display',
  title: 'Show text in a fallback font while its own font loads',
  audits: ['font-display-insight'],
  steps: [onEachPage(swapFonts)],
};
