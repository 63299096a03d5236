import { html } from 'parse5';
import { attribute, type Element, has, onEachPage, type Page, spanOf } from '../site/page.ts';
import { codeOf, isClassic, isModule, lex } from '../site/scripts.ts';
import { lineEndingOf } from '../site/text.ts';
import { isOwn } from '../site/urls.ts';
import type { Recipe } from './recipe.ts';

const UNPAINTED = ['html', 'head', 'body', 'script', 'noscript', 'template', 'link', 'style', 'meta', 'title', 'base'];
const SMALL_SCRIPT = 4096;
const WRITES_IN_PLACE =
  /document\.write(ln)?\(|currentScript\.(parent|before|after|insert|replace|previous|next|closest)/;

/** A drawing's own `<script>` counts: beside it, a moved script would be part of the drawing, and never load. */
const isContent = ({ tagName, namespaceURI }: Element) => namespaceURI !== html.NS.HTML || !UNPAINTED.includes(tagName);

const isBlocking = (element: Element) =>
  element.tagName === 'script' && isClassic(element) && !(has(element, 'src') && has(element, 'async', 'defer'));

const isDeferred = (script: Element) =>
  !has(script, 'async') && (isModule(script) || (isClassic(script) && !isBlocking(script)));

/** Why a blocking script has to run where it is, if it does. */
function needsItsPlace(page: Page, script: Element): string | undefined {
  if (script.namespaceURI !== html.NS.HTML) return 'belongs to a drawing';
  if (has(script, 'blocking')) return 'is marked as blocking';
  const code = codeOf(page, script);
  if (code === undefined) {
    // A version in another host's path marks a library. Anything else may be a consent tool, or write an advert.
    const url = page.address(script, 'src');
    return url && !isOwn(url) && /\d\.\d|@\d/.test(url.pathname) ? undefined : 'is not among the sources';
  }
  const bare = lex(code)?.bare;
  if (bare === undefined) return 'cannot be parsed';
  if (WRITES_IN_PLACE.test(bare)) return 'writes into the page where it stands';
  const setsTheme = bare.length < SMALL_SCRIPT && /documentElement\.(class|dataset|setAttribute|style)/.test(bare);
  return setsTheme ? 'styles the page before its first paint' : undefined;
}

/** Why the scripts before an element have to have run when the parser reaches it, if they do. */
function holdsBack(page: Page, element: Element): string | undefined {
  const handlers = element.tagName === 'body' ? [] : ['onload', 'onerror'].map((name) => attribute(element, name));
  if (handlers.some((handler) => handler?.includes('('))) return 'has a handler that may call them';
  if (element.tagName !== 'script') return undefined;
  if (isBlocking(element)) return needsItsPlace(page, element);
  return has(element, 'async') && page.sourceOf(element, 'src') ? 'is async and may use them' : undefined;
}

/** The blocking scripts among these elements that can all run later: from the first external one that nothing holds back. */
function postponable(page: Page, elements: Element[]): Element[] {
  const first = elements.findIndex((element) => isBlocking(element) && has(element, 'src'));
  if (first < 0) return [];
  const rest = elements.slice(first);
  const holder = rest.findLastIndex((element) => {
    const why = holdsBack(page, element);
    const line = spanOf(element).startLine;
    if (why) page.site.note(`${page.path}: scripts up to line ${line} stay: the <${element.tagName}> there ${why}`);
    return why;
  });
  return holder < 0 ? rest.filter(isBlocking) : postponable(page, rest.slice(holder + 1));
}

/** `defer` keeps the order only among external scripts, and only ahead of those that are deferred already. */
function canDefer(page: Page, scripts: Element[]): boolean {
  const inOrder = page.all('script');
  const last = inOrder.findLastIndex(isBlocking);
  // A deferred jQuery finds the document ready, and may call ready handlers before its plugins have loaded.
  const watchesDocument = (code: string | undefined) =>
    code === undefined || (/readyState/.test(code) && /["'`](loading|interactive)["'`]/.test(code));
  return (
    scripts.every((script) => has(script, 'src')) &&
    !inOrder.slice(0, last).some(isDeferred) &&
    !scripts.slice(0, -1).some((script) => watchesDocument(codeOf(page, script)))
  );
}

/** At the end of the body they run as they did: in order, in the global scope, while the document is still loading. */
function moveToEnd(page: Page, scripts: Element[], next: Element | undefined) {
  for (const script of scripts.filter((each) => has(each, 'src') && !has(each, 'fetchpriority'))) {
    page.set(script, 'fetchpriority', 'low');
  }
  const closings = page.all('html', 'body').map((each) => spanOf(each).endTag?.startOffset ?? Infinity);
  const bodyEnd = Math.min(page.text.length, ...closings);
  const at = page.text.slice(0, next ? spanOf(next).startOffset : bodyEnd).trimEnd().length;
  for (const script of scripts) {
    const { startOffset, endOffset } = spanOf(script);
    const moved = page.output.slice(startOffset, endOffset);
    page.output.remove(startOffset - page.lead(script).length, endOffset);
    page.output.appendLeft(at, (page.lead(next ?? script) || lineEndingOf(page.text)) + moved);
  }
}

function postponeScripts(page: Page) {
  const written = page.elements.filter((element) => element.sourceCodeLocation);
  const scripts = postponable(page, written);
  const deferred = canDefer(page, scripts) ? scripts : [];
  for (const script of deferred) page.set(script, 'defer');

  const contentEnd = written.findLastIndex(isContent) + 1;
  const early = postponable(page, written.slice(0, contentEnd)).filter((script) => !deferred.includes(script));
  const next = written.slice(contentEnd).find(({ tagName }) => tagName === 'script');
  moveToEnd(page, early, next);
}

export const deferScripts: Recipe = {
  name: 'defer-scripts',
  title: 'Run scripts after the page is parsed, in the same order',
  audits: ['render-blocking-insight'],
  steps: [onEachPage(postponeScripts)],
};
