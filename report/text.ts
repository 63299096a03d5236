import { printable } from '../domain/text.ts';

const MARKUP = /[\\`*_[\]<>|~&!#$@]|:(?=\/\/)|(?<=www)\./gi;
/** What makes a line an item of a list, or a rule. */
const LINE_START = /(?<=^ ?)(?:[-+](?= |$)|-(?=[- ]*$))|(?<=^ ?\d{1,9})[.)](?= |$)/;
/** Forges look for these after escapes are undone, so only a zero-width space keeps them from calling or closing. */
const MENTION = /(?<![a-z\d])\\@(?=\\?\w)|\\[#!](?=\d)|\bGH-(?=\d)/gi;

/** Text for one line or table cell of Markdown, in which nothing is markup, HTML or a mention. */
export const plain = (text: string) =>
  printable(text)
    .replace(/\s+/g, ' ')
    .replace(MARKUP, '\\$&')
    .replace(LINE_START, '\\$&')
    .replace(MENTION, '$&&#8203;');

/** A code block that its content cannot end. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}

/** The cells are plain text. */
export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map(plain).join(' | ')} |`;
  return [line(head), `|${head.map(() => '---').join('|')}|`, ...rows.map(line)].join('\n');
}

type Block = string | false | undefined;

export const blocks = (...parts: Block[]) => parts.filter(Boolean).join('\n\n');

/** A heading and its content, or nothing if there is none. */
export const section = (title: string, ...parts: Block[]) =>
  parts.some(Boolean) ? blocks(`## ${title}`, ...parts) : '';
