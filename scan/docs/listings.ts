import { posix } from 'node:path';
import { type Block, type Doc, lineIn } from '../read/markdown.ts';

/** One item of a list, or one row of a table, that begins with a name. */
export interface Entry {
  name: string;
  /** All that it says. */
  text: string;
  line: number;
  /** The headings and the sentence that lead up to it. */
  context: string[];
  /** Its table says of itself that it lists services. */
  isService: boolean;
  /** It gives a port on this host, or an image. */
  hasAddress: boolean;
}

const SERVICE_COLUMN = /^(service|app|application|container|stack|dienst|anwendung|servicio|serviço)s?( name)?$/i;
const NAME_COLUMN = /^(name|component|software|tool|technology|project|nom)s?$/i;
const ADDRESS_COLUMN = /\b(ports?|image)\b/i;
const LOCAL_ADDRESS = /\b(localhost|127\.0\.0\.1):\d{2,5}\b|\bport \d{2,5}\b/i;
const ITEM = /^(?:\[x\] )?([^:–—(\n]{2,60}?)\s*(?::\s|\s[-–—]\s|[–—]|\(|$|\n)/i;
const LONGEST_NAME = 60;

const tidy = (text = '') =>
  text
    .replaceAll('`', '')
    .replace(/:\w+:/g, '')
    .replace(/^[^\p{L}\d]+|[^\p{L}\d)]+$/gu, '');

function rowEntry(header: string[], cells: string[]) {
  const titles = header.map(tidy);
  const byService = titles.findIndex((title) => SERVICE_COLUMN.test(title));
  const byName = titles.findIndex((title) => NAME_COLUMN.test(title));
  const name = tidy(cells[[byService, byName].find((index) => index >= 0) ?? cells.findIndex((cell) => tidy(cell))]);
  const hasAddress = titles.some(
    (title, index) => ADDRESS_COLUMN.test(title) && /\d\d|\w[/:]\w/.test(cells[index] ?? ''),
  );
  return { name, isService: byService >= 0, hasAddress };
}

function entryOf(block: Block): Entry[] {
  const { text, line, under, intro = '' } = block;
  const shared = { text, line, context: [...under, intro], isService: false, hasAddress: LOCAL_ADDRESS.test(text) };
  if (block.kind === 'row' && block.cells !== block.header) {
    const [header = [], cells = []] = [block.header, block.cells].map((row) => row.map((cell) => cell.text));
    const row = rowEntry(header, cells);
    return [
      { ...shared, ...row, context: [...shared.context, ...header], hasAddress: row.hasAddress || shared.hasAddress },
    ];
  }
  if (!block.isItem) return [];
  const [link] = block.links;
  const name = link && tidy(text).startsWith(tidy(link.text)) && tidy(link.text) ? link.text : ITEM.exec(text)?.[1];
  return name ? [{ ...shared, name: tidy(name) }] : [];
}

function htmlEntries({ text, line, under }: Doc['html'][number]): Entry[] {
  const cellsOf = (row: string) =>
    row
      .split(/<t[dh]\b/i)
      .slice(1)
      .map((cell) => `<${cell}`.replace(/<[^<>]*>|\s+/g, ' ').trim());
  const rows = [...text.matchAll(/<tr\b.{0,5000}?<\/tr>/gis)];
  const header = cellsOf(rows.find(([row]) => /<th\b/i.test(row))?.[0] ?? '');
  return rows
    .filter(([row]) => /<td\b/i.test(row))
    .map(({ 0: row, index }) => {
      const entry = rowEntry(header, cellsOf(row));
      const at = index + Math.max(0, row.indexOf(`>${entry.name}`));
      return { ...entry, text: cellsOf(row).join(' | '), line: lineIn({ text, line }, at), context: under };
    });
}

/** The headings under one heading, each with the words that open its section. */
function headingEntries(blocks: Block[]): Entry[][] {
  const entries = blocks.flatMap(({ kind, text, line, under }, index) => {
    const opening = blocks[index + 1]?.kind === 'paragraph' ? blocks[index + 1]?.text : '';
    const name = kind === 'heading' && ITEM.exec(tidy(text).replace(/^[\d.]+ /, ''))?.[1];
    return name
      ? [{ name, text: `${text} ${opening}`, line, context: under, isService: false, hasAddress: false }]
      : [];
  });
  return [...Map.groupBy(entries, ({ context }) => context.join('\n')).values()];
}

/** A doc's lists, tables and rows of headings, one listing a section. */
export function listingsOf({ blocks, html }: Doc): Entry[][] {
  const sections = Map.groupBy(blocks, (block) => (block.kind === 'row' ? block.header : block.under));
  return [
    ...[...sections.values()].map((section) => section.flatMap(entryOf)),
    ...html.map(htmlEntries),
    ...headingEntries(blocks),
  ]
    .map((entries) => entries.filter(({ name }) => name && name.length <= LONGEST_NAME))
    .filter((entries) => entries.length > 0);
}

/** What a page is named after: its file, or its folder if it is that folder's README. */
export function pageSubject(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(readme|index)\b/i.test(name) ? posix.basename(dir) : name;
}
