import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { frontmatterFromMarkdown } from 'mdast-util-frontmatter';
import { gfmStrikethroughFromMarkdown } from 'mdast-util-gfm-strikethrough';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { frontmatter } from 'micromark-extension-frontmatter';
import { gfmStrikethrough } from 'micromark-extension-gfm-strikethrough';
import { gfmTable } from 'micromark-extension-gfm-table';
import type { File } from './files.ts';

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
} & ({ kind: 'heading' | 'paragraph' | 'code' } | { kind: 'row'; cells: Passage[]; header: Passage[] });

export interface Doc {
  file: File;
  frontMatter?: string;
  blocks: Block[];
}

const OPTIONS = {
  extensions: [frontmatter(), gfmTable(), gfmStrikethrough({ singleTilde: false })],
  mdastExtensions: [frontmatterFromMarkdown(), gfmTableFromMarkdown(), gfmStrikethroughFromMarkdown()],
};

const startOf = (node: Nodes) => node.position?.start.line ?? 1;
const breaksIn = (text: string) => text.split('\n').length - 1;

/** The line of a place in a passage. */
export const lineIn = ({ text, line }: Passage, offset: number) => line + breaksIn(text.slice(0, offset));

export function parseMarkdown(file: File): Doc {
  const root = fromMarkdown(file.text, OPTIONS);
  const definitions = new Map(
    root.children.flatMap((node) => (node.type === 'definition' ? [[node.identifier, node.url] as const] : [])),
  );
  const doc: Doc = { file, blocks: [] };
  let outline: { depth: number; text: string }[] = [];
  let under: string[] = [];

  function passage(parent: Nodes): Passage {
    const links: Passage['links'] = [];
    let line = startOf(parent);
    const flatten = (node: Nodes): string => {
      // Makes up for line breaks in what was left out.
      const breaks = '\n'.repeat(Math.max(0, startOf(node) - line));
      line += breaks.length;
      if (node.type === 'text' || node.type === 'inlineCode') {
        line += breaksIn(node.value);
        return breaks + (node.type === 'text' ? node.value : `\`${node.value}\``);
      }
      if (node.type === 'delete' || !('children' in node)) return `${breaks} `;
      const text = node.children.map(flatten).join('');
      const url = node.type === 'linkReference' ? definitions.get(node.identifier) : 'url' in node && node.url;
      if (url) links.push({ url, text });
      return breaks + text;
    };
    return { line: startOf(parent), text: flatten(parent), links };
  }

  function visit(node: Nodes, intro?: string) {
    if (node.type === 'yaml') doc.frontMatter = node.value;
    else if (node.type === 'code')
      doc.blocks.push({ kind: 'code', text: node.value, line: startOf(node), links: [], under });
    else if (node.type === 'paragraph') doc.blocks.push({ kind: 'paragraph', ...passage(node), under, intro });
    else if (node.type === 'heading') {
      const heading = passage(node);
      outline = outline.filter(({ depth }) => depth < node.depth);
      doc.blocks.push({ kind: 'heading', ...heading, under: outline.map(({ text }) => text) });
      outline.push({ depth: node.depth, text: heading.text });
      under = outline.map(({ text }) => text);
    } else if (node.type === 'table') {
      const rows = node.children.map((row) => ({ line: startOf(row), cells: row.children.map(passage) }));
      for (const { line, cells } of rows) {
        const text = cells.map((cell) => cell.text).join(' | ');
        const links = cells.flatMap((cell) => cell.links);
        doc.blocks.push({ kind: 'row', text, line, links, cells, header: rows[0]?.cells ?? [], under, intro });
      }
    } else if ('children' in node) {
      let before = intro;
      for (const each of node.children) {
        visit(each, before);
        const text = each.type === 'paragraph' ? doc.blocks.at(-1)?.text.trimEnd() : undefined;
        before = text?.endsWith(':') ? text : intro;
      }
    }
  }

  visit(root);
  return doc;
}
