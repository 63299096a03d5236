import { transform } from 'esbuild';
import { keepCriticalRules } from '../site/critical-rules.ts';
import { attribute, declaresEncoding, type Element, has, onEachPage, type Page } from '../site/page.ts';
import { importOf, importsIn, parseCss, rulesOf, stylesheetLinks } from '../site/styles.ts';
import type { Recipe } from './recipe.ts';

/** Past this, a copy in every response costs more than the wait for a cached sheet. */
const MOST_INLINE_BYTES = 50 * 1024;

/** A sheet with an id or a title may be a theme that is switched off later, which would leave its copy on. */
const blocksRendering = (link: Element) =>
  /^(all|screen)?$/i.test(attribute(link, 'media')?.trim() ?? '') &&
  !has(link, 'id', 'title', 'disabled', 'onload', 'onerror', 'blocking');

/** Turns the imports of each `<style>` into links before it, which can be loaded later like any other. */
function linkImports(page: Page) {
  for (const style of page.all('style').filter(blocksRendering)) {
    const content = page.content(style);
    if (!content || page.hasContentPolicy || !rulesOf(page, style)) continue;
    const css = content.text;
    const root = parseCss(css);
    const imports = importsIn(root);
    // A layer that is named before an import must stay before it.
    if (imports.length === 0 || has(style, 'media') || /@layer/i.test(css) || String(root) !== css) continue;
    for (const rule of imports) {
      const { reference, condition } = importOf(rule.remove());
      const media = condition && ` media=${page.quoted(condition)}`;
      page.insertBefore(style, `<link rel="stylesheet" href=${page.quoted(reference)}${media}>`);
    }
    content.replace(String(root));
  }
}

/** The link stays where it is, right after its own subset, so the cascade ends up as it was. */
function loadLater(page: Page, link: Element, css: string) {
  const media = attribute(link, 'media')?.trim().toLowerCase() || 'all';
  const only = media === 'all' ? '' : ` media="${media}"`;
  const href = page.quoted(attribute(link, 'href') ?? '');
  if (css) page.insertBefore(link, `<style data-critical=${href}${only}>${css}</style>`);
  page.set(link, 'media', 'print');
  // A sheet reports an error, although it has loaded, if one of its imports fails.
  for (const event of ['onload', 'onerror']) page.set(link, event, `this.media='${media}'`);
  page.insertAfter(link, `<noscript>${page.markup(link)}</noscript>`);
}

async function inlineCriticalRules(page: Page) {
  if (page.hasContentPolicy) return page.site.note(`${page.path} has a content security policy`);
  // A browser looks for the encoding in the first kilobyte only, so nothing may be put before it.
  const encoding = page.elements.findIndex(declaresEncoding);
  const roots = stylesheetLinks(page)
    .filter((link) => blocksRendering(link) && page.elements.indexOf(link) > encoding)
    .map((link) => [link, rulesOf(page, link)] as const);
  const sheets = new Map(roots.flatMap(([link, root]) => (root ? [[link, root]] : [])));
  keepCriticalRules(page, [...sheets.values()]);

  for (const [link, root] of sheets) {
    // esbuild writes ASCII, and escapes a `</style`.
    const { code } = await transform(root.toString(), { loader: 'css', minifyWhitespace: true, legalComments: 'none' });
    if (code.length <= MOST_INLINE_BYTES) loadLater(page, link, code.trim());
    else page.site.note(`${page.path} may use over 50 KB of ${attribute(link, 'href')}`);
  }
}

export const criticalCss: Recipe = {
  name: 'critical-css',
  title: 'Inline the styles that the page uses and load the stylesheets without blocking',
  upkeep: 'A rule that you remove from a stylesheet must also go from its <style data-critical>.',
  audits: ['render-blocking-insight'],
  steps: [onEachPage(linkImports, inlineCriticalRules)],
};
