import postcss, { type AtRule, type ChildNode, type Declaration, type Root } from 'postcss';
import parseLeniently from 'postcss-safe-parser';
import parseValue, { type Node as ValueNode } from 'postcss-value-parser';
import { attribute, type Element, type Page, textOf, tokens } from './page.ts';
import { mayMatchElement } from './selectors.ts';
import type { Source } from './site.ts';
import { isOwn, rebase, resolve } from './urls.ts';

const MOST_SHEETS = 100;

export const stylesheetLinks = (page: Page) =>
  page.all('link').filter((link) => tokens(link, 'rel').join() === 'stylesheet');

/** Another host's stylesheet that brings only fonts or icons, to go by its address. The layout does not rest on it. */
const isFontService = (url: URL | undefined) =>
  url !== undefined && !isOwn(url) && /font|icons|\/icon\b|typekit/i.test(url.host + url.pathname);

/** As lenient as a browser. With `map` on, a comment in the file could name any other file to read. */
export const parseCss = (css: string) => parseLeniently(css, { map: false }) as Root;

/** Calls `replace` with each address in a value, and returns the value with its answers. */
export function replaceUrls(value: string, replace: (reference: string) => string): string {
  if (!/url\(|image-set\(/i.test(value)) return value;
  const parsed = parseValue(value).walk((node) => {
    if (node.type !== 'function' || !/^(url|(-webkit-)?image-set)$/i.test(node.value)) return;
    const isUrl = node.value.toLowerCase() === 'url';
    for (const each of node.nodes.filter(({ type }) => type === 'string' || (isUrl && type === 'word'))) {
      const next = replace(each.value);
      if (next !== each.value)
        each.value = next.replace(/(?<!\\)[\s"'()]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
    }
  });
  return parsed.toString();
}

export function urlsIn(value: string): string[] {
  const found: string[] = [];
  replaceUrls(value, (reference) => {
    found.push(reference);
    return reference;
  });
  return found;
}

export function importOf(rule: AtRule) {
  const [first, ...rest] = parseValue(rule.params).nodes;
  const target: ValueNode | undefined = first?.type === 'function' ? first.nodes[0] : first;
  return { reference: target?.value ?? '', condition: parseValue.stringify(rest).trim() };
}

/** PostCSS escapes the bracket of a `<style`, which changes no meaning. */
const withBrackets = (css: string) => css.replaceAll('\\3c ', '<');

const isImport = (node: ChildNode): node is AtRule => node.type === 'atrule' && /^import$/i.test(node.name);

/** The imports that a browser follows: those before the first rule. */
export function importsIn(root: Root): AtRule[] {
  const firstRule = root.nodes.findIndex((node) => 'nodes' in node && node.nodes !== undefined);
  return root.nodes.slice(0, firstRule < 0 ? undefined : firstRule).filter(isImport);
}

/**
 * The rules that a `<link>` or `<style>` brings, with imports in their places and addresses as the page would write them.
 * Undefined if any of them cannot be known. Font services count as empty.
 */
export function rulesOf(page: Page, element: Element): Root | undefined {
  const { site } = page;
  let sheets = 0;

  function load(reference: string): Root | undefined {
    const url = resolve(reference, page.base);
    if (isFontService(url)) return postcss.root();
    const source = site.find(url);
    if (!source) return void site.note(`the stylesheet ${reference} is not among the sources`);
    if (++sheets > MOST_SHEETS)
      return void site.note(`${source.path} is imported in a circle, or among over ${MOST_SHEETS} sheets`);
    const { text, isUnicode } = site.text(source);
    const root = parseCss(text);
    // The parser mends some errors, such as a missing semicolon, where a browser drops the declaration.
    if (withBrackets(String(root)) !== withBrackets(text)) return void site.note(`${source.path} has syntax errors`);
    root.walkComments((comment) => void comment.remove());
    if (isUnicode || !/\P{ASCII}/u.test(String(root))) return expand(root, reference);
    return void site.note(`${source.path} has rules in a legacy encoding`);
  }

  function expand(root: Root, from: string): Root | undefined {
    root.walkDecls((declaration) => {
      declaration.value = replaceUrls(declaration.value, (reference) => rebase(reference, from));
    });
    const followed = importsIn(root);
    for (const rule of root.nodes.filter(isImport)) if (!followed.includes(rule)) rule.remove();
    for (const rule of followed) {
      const { reference, condition } = importOf(rule);
      if (/\b(layer|supports)\b/i.test(condition)) return void site.note(`${reference} is imported with ${condition}`);
      const nodes = load(rebase(reference, from))?.nodes;
      if (!nodes) return undefined;
      rule.replaceWith(condition ? postcss.atRule({ name: 'media', params: condition }).append(nodes) : nodes);
    }
    return root;
  }

  if (element.tagName === 'link') return load(attribute(element, 'href')?.trim() ?? '');
  return expand(parseCss(textOf(element)), '');
}

/** What the page's styles may declare for an element. Undefined if some of them cannot be known. */
export function cascadeOf(page: Page): ((element: Element) => Declaration[]) | undefined {
  const roots = [...stylesheetLinks(page), ...page.all('style')].map((element) => rulesOf(page, element));
  if (!roots.every((root) => root !== undefined)) return undefined;
  return (element) => {
    const found: Declaration[] = [];
    for (const root of roots) {
      root.walkRules((rule) => {
        const declarations = rule.nodes.filter((node) => node.type === 'decl');
        if (declarations.length > 0 && mayMatchElement(rule.selector, element)) found.push(...declarations);
      });
    }
    parseCss(attribute(element, 'style') ?? '').walkDecls((each) => void found.push(each));
    return found;
  };
}

/** Lets `edit` change the page's `<style>` elements, and each sheet in scope that it links or imports. */
export async function editStyles(page: Page, edit: (root: Root, base: URL) => void | Promise<void>) {
  const { site } = page;
  const pending = new Map<string, Source>();
  const enqueue = (url: URL | undefined) => {
    const source = site.find(url);
    if (source && pending.size < MOST_SHEETS && !pending.has(source.path)) pending.set(source.path, source);
  };

  async function edited(css: string, base: URL, path: string) {
    const root = parseCss(css);
    for (const rule of importsIn(root)) enqueue(resolve(importOf(rule).reference, base));
    if (!site.mayEdit(path)) return undefined;
    if (root.toString() !== css) return void site.note(`${path} has syntax errors that an edit would disturb`);
    await edit(root, base);
    return root.toString() === css ? undefined : root.toString();
  }

  // A sheet that a hash pins must not change.
  for (const link of stylesheetLinks(page)) if (!attribute(link, 'integrity')) enqueue(page.address(link, 'href'));
  for (const style of page.all('style')) {
    const content = page.content(style);
    const css = content && (await edited(content.text, page.base, page.path));
    if (css) content.replace(css);
  }
  for (const source of pending.values()) {
    const { text, encode } = site.text(source);
    const css = await edited(text, source.url, source.path);
    if (css) site.write(source.path, encode(css));
  }
}
