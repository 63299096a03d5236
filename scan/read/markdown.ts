import MarkdownIt, { type Token } from 'markdown-it';
import { breaksIn, type File, Unreadable } from './files.ts';

/** Text as a reader sees it, with its line breaks, and with inline code in backticks. Struck text and HTML are left out. */
export interface Passage {
  text: string;
  line: number;
  links: { url: string; text: string }[];
}

export type Block = Passage & {
  /** The headings that it stands under, outermost first. */
  under: string[];
  /** The paragraph that leads up to it, or to its list or table, with a colon. */
  intro?: string;
  /** It opens an item of a list. */
  isItem?: boolean;
} & ({ kind: 'heading' | 'paragraph' | 'code' } | { kind: 'row'; cells: Passage[]; header: Passage[] });

export interface Doc {
  file: File;
  frontMatter?: string;
  blocks: Block[];
  /** Blocks of HTML, as they are written. */
  html: Pick<Block, 'text' | 'line' | 'under'>[];
  /** Where its links and images lead. */
  targets: { url: string; line: number }[];
}

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?=\n|$)/s;
/** The parser skips what lies deeper, without a word. */
const DEEPEST = 100;

const parser = new MarkdownIt({ html: true, maxNesting: DEEPEST });

/** The parser gives lines only to blocks. This gives each inline token its line within its block. */
parser.inline.State = class extends parser.inline.State {
  #line = 0;
  #end = this.src.indexOf('\n');

  #place(token: Token) {
    for (; this.#end >= 0 && this.#end < this.pos; this.#line++) this.#end = this.src.indexOf('\n', this.#end + 1);
    token.map = [this.#line, this.#line + 1];
    return token;
  }

  override pushPending() {
    return this.#place(super.pushPending());
  }

  override push(type: string, tag: string, nesting: Token['nesting']) {
    return this.#place(super.push(type, tag, nesting));
  }
};

/** The line of a place in a passage. */
export const lineIn = ({ text, line }: Pick<Passage, 'text' | 'line'>, offset: number) =>
  line + breaksIn(text.slice(0, offset));

/** A passage line by line, each with the links that are on it. */
export const linesOf = ({ text, line, links }: Passage): Passage[] =>
  text
    .split('\n')
    .map((text, index) => ({
      text,
      line: line + index,
      links: links.filter((link) => text.includes(link.text.split('\n')[0] ?? '')),
    }))
    .filter(({ text }) => text.trim());

function shown({ type, content }: Token): string {
  if (type === 'text') return content.replaceAll('\n', ' ');
  if (type === 'code_inline') return `\`${content}\``;
  return type === 'html_inline' || type === 'image' || type === 's_close' ? ' ' : '';
}

function passage(inline: Token | undefined, line: number): Passage {
  const links: Passage['links'] = [];
  let [text, breaks, struck] = ['', 0, 0];
  let link = { url: '', start: 0 };
  for (const token of inline?.children ?? []) {
    for (; breaks < (token.map?.[0] ?? 0); breaks++) text += '\n';
    if (token.tag === 's') struck += token.nesting;
    if (struck > 0) continue;
    if (token.type === 'link_open') link = { url: String(token.attrGet('href')), start: text.length };
    if (token.type === 'link_close' && link.url) links.push({ url: link.url, text: text.slice(link.start) });
    text += shown(token);
  }
  return { text, line, links };
}

const HTML_TARGET = /<(?:a|img)\s[^<>]{0,500}?\b(?:href|src)=["']([^"'<>]+)["']/gi;

/** HTML without its comments, on the same lines. */
export const uncommented = (html: string) =>
  html.replace(/<!--.*?(-->|$)/gs, (comment) => '\n'.repeat(breaksIn(comment)));

function targetsIn(tokens: Token[]): Doc['targets'] {
  let [start, struck] = [1, 0];
  function targetsOf(token: Token, line: number): Doc['targets'] {
    if (token.tag === 's') struck += token.nesting;
    const url = struck === 0 && (token.attrGet('href') ?? token.attrGet('src'));
    if (url) return [{ url: String(url), line }];
    if (!token.type.startsWith('html')) return [];
    const text = uncommented(token.content);
    return [...text.matchAll(HTML_TARGET)].map((found) => ({
      url: found[1] ?? '',
      line: lineIn({ text, line }, found.index + found[0].length),
    }));
  }
  return tokens.flatMap((token) => {
    if (token.map) start = token.map[0] + 1;
    return (
      token.children?.flatMap((inner) => targetsOf(inner, start + (inner.map?.[0] ?? 0))) ?? targetsOf(token, start)
    );
  });
}

export function parseMarkdown(file: File): Doc {
  const [matter = '', frontMatter] = FRONT_MATTER.exec(file.text) ?? [];
  const tokens = parser.parse('\n'.repeat(breaksIn(matter)) + file.text.slice(matter.length), {});
  const blocks: Block[] = [];
  const html: Doc['html'] = [];
  let outline: { tag: string; text: string }[] = [];
  let under: string[] = [];
  let header: Passage[] | undefined;
  /** By level of nesting: the intro of the container, and that of the paragraph just before. */
  const levels: { outer?: string; before?: string }[] = [];

  for (const [index, { type, tag, level, nesting, map, content }] of tokens.entries()) {
    if (nesting < 0 || !map || type === 'inline') continue;
    if (level >= DEEPEST - 1) throw new Unreadable('it is nested too deeply');
    const line = map[0] + 1;
    const { outer, before: intro = outer } = levels[level] ?? {};
    levels.splice(level, 2, { outer }, { outer: intro });

    if (type === 'fence' || type === 'code_block') blocks.push({ kind: 'code', text: content, line, links: [], under });
    else if (type === 'html_block') html.push({ text: uncommented(content), line, under });
    else if (type === 'paragraph_open') {
      const paragraph = passage(tokens[index + 1], line);
      blocks.push({
        kind: 'paragraph',
        ...paragraph,
        under,
        intro,
        isItem: tokens[index - 1]?.type === 'list_item_open',
      });
      if (paragraph.text.trimEnd().endsWith(':')) levels[level] = { outer, before: paragraph.text.trimEnd() };
    } else if (type === 'heading_open') {
      const heading = passage(tokens[index + 1], line);
      outline = outline.filter((above) => above.tag < tag);
      blocks.push({ kind: 'heading', ...heading, under: outline.map(({ text }) => text) });
      outline.push({ tag, text: heading.text });
      under = outline.map(({ text }) => text);
    } else if (type === 'table_open') header = undefined;
    else if (type === 'tr_open') {
      const cells: Passage[] = [];
      // A cell is three tokens: its start, its text and its end.
      for (let at = index + 2; tokens[at]?.type === 'inline'; at += 3) cells.push(passage(tokens[at], line));
      header ??= cells;
      const text = cells.map((cell) => cell.text).join(' | ');
      blocks.push({ kind: 'row', text, line, links: cells.flatMap(({ links }) => links), cells, header, under, intro });
    }
  }
  return { file, frontMatter, blocks, html, targets: targetsIn(tokens) };
}
