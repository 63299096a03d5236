import type { Container, Declaration, Root, Rule } from 'postcss';
import type { Page } from './page.ts';
import { mayMatch, type Names, namesIn } from './selectors.ts';
import { wordsIn } from './text.ts';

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

function reachOf(page: Page): Reach {
  const added = namesIn(page);
  if (page.elements.length < SHELL_ELEMENTS) return { painted: added, added };
  const body = page.elements.findIndex(({ tagName }) => tagName === 'body');
  const content = page.elements.findIndex(({ tagName }, index) => index > body && tagName !== 'script');
  const early = page.all('script').filter((script) => page.elements.indexOf(script) < content);
  return { painted: namesIn(page, early), added };
}

/** A spelling for old browsers, which get it with the whole sheet. */
const isFallback = ({ prop, value }: Declaration, rule: Rule) =>
  (VENDOR.test(prop) || VENDOR.test(value)) &&
  rule.some((other) => other.type === 'decl' && other.prop === prop.replace(VENDOR, '') && !VENDOR.test(other.value));

const COMMON_PSEUDO = /::?(hover|active|focus|before|after|(first|last)-child|disabled|checked)(?![\w-])/g;
const isKnownEverywhere = (selector: string) => !/[:/]|[.#]\d|>>/.test(selector.replace(COMMON_PSEUDO, ''));

function cutDown(rule: Rule, { painted, added }: Reach) {
  const matching = rule.selectors.filter((selector) => mayMatch(selector, added));
  // What a script adds later needs only its layout at once, because the script may measure it.
  const isPainted = matching.some((selector) => mayMatch(selector, painted));
  rule.walkDecls((each) => {
    if (isFallback(each, rule) || (!isPainted && MOVES_NOTHING.test(each.prop))) each.remove();
  });
  if (matching.length === 0 || rule.nodes.length === 0) return void rule.remove();
  // A browser drops a whole rule for one selector that it does not know, and must drop the copy too.
  rule.selectors = rule.selectors.filter((selector) => matching.includes(selector) || !isKnownEverywhere(selector));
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
  const values = [page.text];
  for (const root of roots) root.walkDecls(/animation|^--/i, ({ value }) => void values.push(value));
  const used = new Set(values.flatMap(wordsIn));
  for (const root of roots) {
    root.walkAtRules(/keyframes$/i, (rule) => {
      if (!wordsIn(rule.params).some((word) => used.has(word))) rule.remove();
    });
  }
}

/** Cuts a page's sheets down to what it may need before they have loaded. It errs towards keeping. */
export function keepCriticalRules(page: Page, roots: Root[]) {
  const reach = reachOf(page);
  for (const root of roots) dropUnmatched(root, reach);
  dropUnusedAnimations(roots, page);
}
