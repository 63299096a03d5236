import { type Comment, parse, type Token, tokTypes } from 'acorn';
import { unlessThrown } from '../../../../platform/errors.ts';
import { attribute, type Element, has, type Page, textOf } from './page.ts';

const typeOf = (script: Element) => attribute(script, 'type')?.trim().toLowerCase() ?? '';

export const isModule = (script: Element) => typeOf(script) === 'module';
export const isClassic = (script: Element) => /^((text|application)\/(x-)?(java|ecma)script)?$/.test(typeOf(script));

/** Undefined for a script whose source is not in the project. */
export function codeOf(page: Page, script: Element): string | undefined {
  if (!has(script, 'src')) return textOf(script);
  const source = page.sourceOf(script, 'src');
  return source && page.site.text(source).text;
}

/** The parts of a classic script, or undefined if it is something else: a module, JSX, a template, a syntax error. */
export function lex(code: string) {
  const found: (Token & { value?: unknown })[] = [];
  const comments: Comment[] = [];
  if (!unlessThrown(() => parse(code, { ecmaVersion: 'latest', onToken: found, onComment: comments })))
    return undefined;
  const isString = ({ type }: Token) => type === tokTypes.string || type === tokTypes.template;
  return {
    comments,
    strings: found.filter(isString).map(({ value }) => String(value)),
    /** The code without its comments, strings and white space. */
    bare: found.map((token) => (isString(token) ? '""' : code.slice(token.start, token.end))).join(''),
  };
}
