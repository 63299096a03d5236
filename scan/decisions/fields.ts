import { attempt, type Files } from '../read/files.ts';
import type { Block, Doc, Passage } from '../read/markdown.ts';
import { linesOf } from '../read/markdown.ts';
import { entriesOf, itemsOf, parseYaml, textOf } from '../read/yaml.ts';

/** A labelled value, however it is written: front matter, `Label: value`, a heading with its section, or a table. */
export interface Field extends Passage {
  /** Folded, with `_` and `-` as spaces. */
  key: string;
}

/** Lower case, without accents, emoji or other ornament at the start. */
export const fold = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\p{M}`]/gu, '')
    .replace(/^[^\p{L}\d]+/u, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();

const field = (label: string, value: Passage): Field => ({
  ...value,
  key: fold(label.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ')).replace(/^\d+\.? | ?:$/g, ''),
});

function frontMatterFields({ file, frontMatter }: Doc, files: Files): Field[] {
  const root =
    frontMatter === undefined
      ? undefined
      : attempt(files, file.path, () => parseYaml(file, { text: frontMatter, skipped: 1 })[0]);
  return [...entriesOf(root)].flatMap(([key, node]) =>
    itemsOf(node).map((item) => field(key, { text: textOf(item) ?? '', line: item.line, links: [] })),
  );
}

/** `Status: Accepted | Date: 2024-01-31` is two fields. */
const labelledFields = (block: Block) =>
  linesOf(block).flatMap((line) =>
    line.text.split(/ [|·•] (?=[\p{L} ]{1,30}:)/u).flatMap((part) => {
      const [, label, text] = /^([^:：]{1,40})[:：](.*\S.*)$/.exec(part) ?? [];
      return label && text ? [field(label, { ...line, text })] : [];
    }),
  );

function tableFields({ cells, header }: Block & { kind: 'row' }, rows: number): Field[] {
  const [label, value] = cells;
  const across = cells.length === 2 && label && value ? [field(label.text, value)] : [];
  // With more rows it is a list of other things, or a history.
  const down = rows === 2 && cells !== header ? cells.map((cell, index) => field(header[index]?.text ?? '', cell)) : [];
  return [...down, ...across];
}

export function fieldsOf(doc: Doc, files: Files): Field[] {
  const tables = Map.groupBy(doc.blocks, (block) => block.kind === 'row' && block.header);
  const written = doc.blocks.flatMap((block) => {
    if (block.kind === 'code') return [];
    if (block.kind === 'heading') return labelledFields(block);
    const own =
      block.kind === 'row' ? tableFields(block, tables.get(block.header)?.length ?? 0) : labelledFields(block);
    return [...own, ...linesOf(block).map((line) => field(block.under.at(-1) ?? '', line))];
  });
  return [...frontMatterFields(doc, files), ...written].filter(({ text }) => text.trim());
}
