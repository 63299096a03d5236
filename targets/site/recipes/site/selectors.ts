import { isTraversal, parse, type Selector } from 'css-what';
import { unlessThrown } from '../../../../platform/errors.ts';
import { attribute, type Element, elementsIn, type Page, tokens } from './page.ts';
import { codeOf, isModule, lex } from './scripts.ts';
import { wordsIn } from './text.ts';
import { isOwn } from './urls.ts';

/** Whether a name, written as `tag`, `.class` or `#id`, may occur. */
export type Names = (name: string) => boolean;

function namesOf(element: Element): string[] {
  const id = attribute(element, 'id')?.toLowerCase();
  return [
    element.tagName.toLowerCase(),
    ...tokens(element, 'class').map((name) => `.${name}`),
    ...(id ? [`#${id}`] : []),
  ];
}

/** The names in a page's markup, and those that these scripts could add: whatever their strings spell or begin. */
export function namesIn(page: Page, scripts = page.all('script')): Names {
  const templates = page.elements.flatMap((each) => ('content' in each ? elementsIn(each.content as Element) : []));
  const inMarkup = new Set([...page.elements, ...templates].flatMap(namesOf));
  const inScripts = new Set<string>();
  for (const script of scripts) {
    const code = codeOf(page, script);
    const address = page.address(script, 'src');
    // What a bundle or an imported module renders cannot be seen from here.
    if (code === undefined ? address && isOwn(address) : isModule(script) && /\bimport\b/.test(code)) return () => true;
    const text = code === undefined ? '' : (lex(code)?.strings.join(' ') ?? code);
    for (const word of [...wordsIn(text), ...text.toLowerCase().split(/[\s"'`]+/)]) inScripts.add(word);
  }
  const prefixes = [...inScripts].filter((word) => /\w[-_]$/.test(word));
  return (name) => {
    const word = name.replace(/^[.#]/, '');
    return inMarkup.has(name) || inScripts.has(word) || prefixes.some((prefix) => word.startsWith(prefix));
  };
}

function allows(part: Selector, names: Names): boolean {
  if (part.type === 'tag') return names(part.name.toLowerCase());
  if (part.type === 'attribute' && part.name === 'class' && part.action === 'element')
    return names(`.${part.value.toLowerCase()}`);
  if (part.type === 'attribute' && part.name === 'id' && part.action === 'equals')
    return names(`#${part.value.toLowerCase()}`);
  if (part.type !== 'pseudo') return true;
  if (/^(hover|active|focus(-visible|-within)?)$/.test(part.name)) return false;
  if (part.name === 'not' || !Array.isArray(part.data)) return true;
  return (
    part.name === 'has' ||
    part.data.some((parts) => parts.some(isTraversal) || parts.every((each) => allows(each, names)))
  );
}

/** What cannot be read, such as a nested `&`, may match anything. */
const somePart = (selector: string, test: (parts: Selector[]) => boolean) =>
  unlessThrown(() => parse(selector).some(test)) ?? true;

/** False only if the selector cannot match in a page with these names before a visitor points or types. */
export const mayMatch = (selector: string, names: Names) =>
  somePart(selector, (parts) => parts.every((part) => allows(part, names)));

/** False only if the selector cannot match this element as the markup has it. */
export function mayMatchElement(selector: string, element: Element): boolean {
  const among = (elements: Element[]) => (name: string) => elements.some((each) => namesOf(each).includes(name));
  const ancestors: Element[] = [];
  for (let node = element.parentNode; node && 'tagName' in node; node = node.parentNode) ancestors.push(node);

  return somePart(selector, (parts) => {
    const subject = parts.findLastIndex(isTraversal) + 1;
    const viaSibling = parts.some(({ type }) => type === 'sibling' || type === 'adjacent');
    return parts.every((part, index) =>
      index >= subject
        ? part.type !== 'pseudo-element' && allows(part, among([element]))
        : viaSibling || allows(part, among(ancestors)),
    );
  });
}
