import { type Block, type Doc, linesOf } from '../read/markdown.ts';
import { parseImage } from '../readers/image.ts';

const LABEL = /^\W*((docker|container|podman) )?(images?|imagem|imagen)\W*$/i;
const REFERENCE = /^[a-z\d][\w.-]*(:\d+)?(\/[a-z\d][\w.-]*)*(:\w[\w.-]*)?(@sha256:[\da-f]+)?$/;
const NOT_AN_IMAGE = /\.(png|jpe?g|svg|gif|webp|iso|img|qcow2|xz|ya?ml|md|env)$|^\d|^(n\/a|none|custom|local|latest)$/;

/** An image that a doc gives as a service's own: `Image: NAME`, or in a table's row or column of that title. */
export interface StatedImage {
  reference: string;
  repository: string;
  name: string;
  line: number;
  /** The first cell of its row, or else the heading above it. */
  subject?: string;
  /** The rest of what is said there. */
  text: string;
  block: Block;
}

function statementsOf(block: Block): { text: string; line: number; subject?: string }[] {
  const heading = block.under.at(-1);
  if (block.kind === 'row') {
    const { cells, header, line } = block;
    if (cells.length === 2 && LABEL.test(cells[0]?.text ?? ''))
      return [{ text: cells[1]?.text ?? '', line, subject: heading }];
    const column = header.findIndex(({ text }) => LABEL.test(text));
    return column > 0 && cells !== header ? [{ text: cells[column]?.text ?? '', line, subject: cells[0]?.text }] : [];
  }
  if (block.kind !== 'paragraph' || !/image/i.test(block.text)) return [];
  return linesOf(block).flatMap(({ text, line }) => {
    const [, label = '', value = ''] = /^([^:]{1,30}):(.+)/.exec(text) ?? [];
    return LABEL.test(label) ? [{ text: value, line, subject: heading }] : [];
  });
}

export const statedImages = ({ blocks }: Doc): StatedImage[] =>
  blocks.flatMap((block) =>
    statementsOf(block).flatMap((statement) => {
      // What follows the first one, or stands in brackets, is a remark.
      const reference = /^\s*(?:uses? )?`?([^\s`,]+)/i.exec(statement.text)?.[1] ?? '';
      const { repository, name } = parseImage(reference);
      const isImage = REFERENCE.test(reference) && /[/:]/.test(reference) && !NOT_AN_IMAGE.test(reference);
      return isImage ? [{ ...statement, reference, repository, name, block }] : [];
    }),
  );
