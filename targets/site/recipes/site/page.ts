import MagicString from 'magic-string';
import { html, parse, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import type { Audit } from '../../../../domain/audits.ts';
import type { Site, Source } from './site.ts';
import { lineEndingOf } from './text.ts';
import { resolve, siblingReference } from './urls.ts';

export type Element = Tree.Element;

export const attribute = (element: Element, name: string) => element.attrs.find((each) => each.name === name)?.value;
export const has = (element: Element, ...names: string[]) => element.attrs.some(({ name }) => names.includes(name));
export const tokens = (element: Element, name: string): string[] =>
  attribute(element, name)?.toLowerCase().match(/\S+/g) ?? [];
export const textOf = (element: Element) =>
  element.childNodes.map((node) => ('value' in node ? node.value : '')).join('');

export const declaresEncoding = (element: Element) =>
  element.tagName === 'meta' && (has(element, 'charset') || tokens(element, 'http-equiv').includes('content-type'));

/** In document order, and without recursion, since a page may nest as deep as it likes. */
export function elementsIn(root: Tree.ParentNode): Element[] {
  const found: Element[] = [];
  const pending = root.childNodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!('tagName' in node)) continue;
    found.push(node);
    for (const child of node.childNodes.toReversed()) pending.push(child);
  }
  return found;
}

/** Where an element is written. One that the parser implied, such as a `<tbody>`, is written nowhere. */
export function spanOf({ tagName, sourceCodeLocation: location }: Element) {
  if (!location) throw new Error(`<${tagName}> is not in the source`);
  return location;
}

/** A parsed page, whose edits splice its text and so leave every other byte as it was. */
function openPage(site: Site, source: Site['pages'][number], text: string) {
  const elements = elementsIn(parse(text, { sourceCodeLocationInfo: true }));
  const output = new MagicString(text);
  const all = (...tags: string[]) =>
    elements.filter(
      (each) => tags.includes(each.tagName) && each.namespaceURI === html.NS.HTML && each.sourceCodeLocation,
    );
  const baseTag = all('base').find((each) => has(each, 'href'));
  const base = resolve(baseTag && attribute(baseTag, 'href'), source.url) ?? source.url;

  /** A character that the page does not have yet becomes an entity, which means the same in every encoding. */
  function quoted(value: string) {
    const written = (char: string) => (text.includes(char) ? char : `&#${char.codePointAt(0)};`);
    const escaped = value.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
    return `"${escaped.replace(/\P{ASCII}/gu, written)}"`;
  }

  /** The line break and indentation before an element, if it begins its line. */
  function lead(element: Element) {
    const start = spanOf(element).startOffset;
    return /^\r?\n[ \t]*$/.exec(text.slice(text.lastIndexOf(lineEndingOf(text), start), start))?.[0] ?? '';
  }

  return {
    ...source,
    site,
    text,
    output,
    elements,
    base,
    all,
    lead,
    quoted,
    /** Such a policy may forbid the inline styles and handlers that a recipe would add. */
    hasContentPolicy:
      site.sendsContentPolicy ||
      all('meta').some((meta) => tokens(meta, 'http-equiv').includes('content-security-policy')),
    /** The address in an attribute. */
    address: (element: Element, name: string) => resolve(attribute(element, name), base),
    /** The source file that an attribute names. */
    sourceOf: (element: Element, name: string) => site.find(resolve(attribute(element, name), base)),
    markup: (element: Element) => text.slice(spanOf(element).startOffset, spanOf(element).endOffset),
    /** The text in an element such as `<style>`, as it is written. Undefined if it is empty. */
    content(element: Element) {
      const span = element.childNodes[0]?.sourceCodeLocation;
      if (!span) return undefined;
      const { startOffset: start, endOffset: end } = span;
      return { text: text.slice(start, end), replace: (next: string) => void output.update(start, end, next) };
    },
    set(element: Element, name: string, value?: string) {
      const written = value === undefined ? name : `${name}=${quoted(value)}`;
      const { startOffset, attrs = {} } = spanOf(element);
      const span = attrs[name];
      if (span) return void output.update(span.startOffset, span.endOffset, written);
      const ends = Object.values(attrs).map(({ endOffset }) => endOffset);
      output.appendLeft(Math.max(startOffset + 1 + element.tagName.length, ...ends), ` ${written}`);
    },
    insertBefore(element: Element, markup: string) {
      output.appendLeft(spanOf(element).startOffset, markup + lead(element));
    },
    insertAfter(element: Element, markup: string) {
      output.appendLeft(spanOf(element).endOffset, lead(element) + markup);
    },
    /** Puts markup first in the head, but after the tags that say how to read it. */
    addToHead(markup: string) {
      const last = all('meta', 'base').findLast((each) => each === baseTag || declaresEncoding(each));
      const first = elements.find((each) => each.sourceCodeLocation && !['html', 'head'].includes(each.tagName));
      if (last) this.insertAfter(last, markup);
      else if (first) this.insertBefore(first, markup);
    },
  };
}

export type Page = ReturnType<typeof openPage>;

type Edit = (page: Page, audits: Audit[]) => void | Promise<void>;

/** A recipe's step that makes these edits, one after another, on each measured page that is in scope. */
export function onEachPage(...edits: Edit[]) {
  return async (site: Site, audits: Audit[]) => {
    for (const edit of edits) {
      for (const source of site.pages.filter(({ path }) => site.mayEdit(path))) {
        const { text, encode } = site.text(source);
        const page = openPage(site, source, text);
        await edit(page, audits);
        if (page.output.hasChanged()) site.write(source.path, encode(page.output.toString()));
      }
    }
  };
}

export const linksTo = (page: Page, { url }: Source) =>
  page.all('link').filter((link) => page.address(link, 'href')?.href === url.href);

/** Makes the page preload a file's sibling in its place, so that it does not fetch both. */
export function repointPreloads(page: Page, source: Source, ending: string) {
  for (const link of linksTo(page, source).filter((each) => tokens(each, 'rel').includes('preload'))) {
    page.set(link, 'href', siblingReference(attribute(link, 'href') ?? '', ending));
  }
}
