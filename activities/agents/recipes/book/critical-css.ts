import { transform } from 'esbuild';
import type { Container, Declaration, Root, Rule } from 'postcss';
import { attribute, type Element, editPages, has, hasContentPolicy, type Page, quoted } from '../site/page.ts';
import { mayMatch, type Names, namesIn } from '../site/selectors.ts';
import type { Site } from '../site/site.ts';
import { rulesOf, stylesheetLinks } from '../site/styles.ts';
import { wordsIn } from '../site/text.ts';
import type { Recipe } from './recipe.ts';

/** Past this, a copy in every response costs more than the wait for a cached sheet. */
const MOST_INLINE_BYTES = 50 * 1024;

/** A sheet with an id or a title may be a theme that is switched off later, which would leave its copy on. */
const blocksRendering = (link: Element) =>
  /^(all|screen)?$/i.test(attribute(link, 'media')?.trim() ?? '') &&
  !has(link, 'id', 'title', 'disabled', 'onload', 'onerror', 'blocking');

/** A page with less markup than this is a shell, whose scripts render what is painted. */
const SHELL_ELEMENTS = 100;

const MOVES_NOTHING =
  /^(color|background.*|border.*-(color|radius)|(box|text)-shadow|outline.*|cursor|z-index|filter)$/i;
const VENDOR = /^-(webkit|moz|ms|o)-/i;

/** The names that the first paint may show, and those that scripts may add before the whole sheet is there. */
interface Reach {
  painted: Names;
  added: Names;
}

function reachOf(site: Site, page: Page): Reach {
  const added = namesIn(site, page);
  if (page.elements.length < SHELL_ELEMENTS) return { painted: added, added };
  const body = page.elements.findIndex(({ tagName }) => tagName === 'body');
  const content = page.elements.findIndex(({ tagName }, index) => index > body && tagName !== 'script');
  const early = page.all('script').filter((script) => page.elements.indexOf(script) < content);
  return { painted: namesIn(site, page, early), added };
}

/** A spelling for old browsers, which get it with the whole sheet. */
const isFallback = ({ prop, value }: Declaration, rule: Rule) =>
  (VENDOR.test(prop) || VENDOR.test(value)) &&
  rule.some((other) => other.type === 'decl' && other.prop === prop.replace(VENDOR, '') && !VENDOR.test(other.value));

function cutDown(rule: Rule, { painted, added }: Reach) {
  const matching = rule.selectors.filter((selector) => mayMatch(selector, added));
  // What a script adds later needs only its layout at once, because the script may measure it.
  const isPainted = matching.some((selector) => mayMatch(selector, painted));
  rule.walkDecls((each) => {
    if (isFallback(each, rule) || (!isPainted && MOVES_NOTHING.test(each.prop))) each.remove();
  });
  if (matching.length === 0 || rule.nodes.length === 0) return void rule.remove();
  // A browser drops a whole rule for one vendor's pseudo-class that it does not know, and must drop the copy too.
  rule.selectors = rule.selectors.filter((selector) => selector.includes(':-') || matching.includes(selector));
}

function dropUnmatched(container: Container, reach: Reach) {
  container.each((node) => {
    if (node.type === 'rule') {
      cutDown(node, reach);
    } else if (node.type === 'atrule' && /^(media|supports|container|layer)$/i.test(node.name) && node.nodes) {
      dropUnmatched(node, reach);
      // Even an empty layer takes its place in the order of layers.
      if (node.params === 'print' || (node.nodes.length === 0 && !/^layer$/i.test(node.name))) node.remove();
    } else if (node.type === 'atrule' && /^charset$/i.test(node.name)) {
      node.remove();
    }
  });
}

function dropUnusedAnimations(roots: Root[], page: Page) {
  const used = new Set(wordsIn(page.text));
  for (const root of roots) {
    root.walkDecls(/animation|^--/i, ({ value }) => {
      for (const word of wordsIn(value)) used.add(word);
    });
  }
  for (const root of roots) {
    root.walkAtRules(/keyframes$/i, (rule) => {
      if (!wordsIn(rule.params).some((word) => used.has(word))) rule.remove();
    });
  }
}

/** The link stays where it is, right after its own subset, so the cascade ends up as it was. */
function loadLater(page: Page, link: Element, css: string) {
  const media = attribute(link, 'media')?.trim().toLowerCase() || 'all';
  const only = media === 'all' ? '' : ` media="${media}"`;
  if (css)
    page.insertBefore(link, `<style data-critical=${quoted(attribute(link, 'href') ?? '')}${only}>${css}</style>`);
  page.set(link, 'media', 'print');
  // A sheet reports an error, although it has loaded, if one of its imports fails.
  for (const event of ['onload', 'onerror']) page.set(link, event, `this.media='${media}'`);
  page.insertAfter(link, `<noscript>${page.markup(link)}</noscript>`);
}

async function inlineCriticalRules(site: Site, page: Page) {
  if (hasContentPolicy(page)) return site.note(`${page.path} has a content security policy`);
  const reach = reachOf(site, page);
  const sheets = stylesheetLinks(page)
    .filter(blocksRendering)
    .flatMap((link) => {
      const root = rulesOf(site, page, link);
      return root ? [{ link, root }] : [];
    });
  for (const { root } of sheets) dropUnmatched(root, reach);
  dropUnusedAnimations(
    sheets.map(({ root }) => root),
    page,
  );

  for (const { link, root } of sheets) {
    // esbuild writes ASCII, and escapes a `</style`.
    const { code } = await transform(root.toString(), { loader: 'css', minifyWhitespace: true, legalComments: 'none' });
    if (code.length <= MOST_INLINE_BYTES) loadLater(page, link, code.trim());
    else site.note(`${page.path} may use over 50 KB of ${attribute(link, 'href')}`);
  }
}

export const criticalCss: Recipe = {
  name: 'critical-css',
  title: 'Inline the styles that the page uses and load the stylesheets without blocking',
  audits: ['render-blocking-insight'],
  steps: [(site) => editPages(site, (page) => inlineCriticalRules(site, page))],
};
