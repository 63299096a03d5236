import { nameKey } from '../names.ts';
import { cite } from '../read/files.ts';
import type { Block, Doc } from '../read/markdown.ts';
import { linesOf } from '../read/markdown.ts';
import { type Attribute, type Claim, entryClaims } from './claim.ts';
import { HEDGE } from './prose.ts';

const SUBJECT_COLUMN =
  /^(service|app|application|container|component|software|name|host|hostname|server|machine|node|device)s?$/i;
const COLUMNS: [Attribute, RegExp][] = [
  ['version', /^(version|tag)$/i],
  ['port', /^((host|published|external) )?port(s|\(s\))?$/i],
  ['host', /^(host|runs on|server|machine|node)$/i],
  ['address', /^(ip|ipv4|ip address|address)$/i],
];

const plain = (text: string) => text.replaceAll('`', '').trim();

const attributeOf = (label = '') => COLUMNS.find(([, title]) => title.test(label))?.[0];

/** A row whose columns name a subject, and then its attributes. */
export function tableClaims(doc: Doc, block: Block): Claim[] {
  if (block.kind !== 'row' || block.cells === block.header || HEDGE.test(block.text)) return [];
  const header = block.header.map(({ text }) => plain(text));
  const column = header.findIndex((title) => SUBJECT_COLUMN.test(title));
  const subject = plain(block.cells[column]?.text ?? '');
  if (!nameKey(subject)) return [];
  return block.cells.flatMap(({ text }, index) => {
    const attribute = index > column && attributeOf(header[index]);
    return attribute ? entryClaims(subject, attribute, text, cite(doc.file, block.line, plain(text))) : [];
  });
}

/** `Port: 8080`, under a heading that is a service's name and nothing else. */
export function labelledClaims(doc: Doc, block: Block, known: Set<string>): Claim[] {
  const subject = plain(block.under.at(-1) ?? '');
  if (block.kind !== 'paragraph' || !block.text.includes(':') || !known.has(nameKey(subject))) return [];
  return linesOf(block).flatMap(({ text, line }) => {
    const [, label = '', written = ''] = /^([^:]+):(.+)/.exec(text) ?? [];
    // Under a database's name, "Host" is where to connect, and not a machine.
    const attribute = attributeOf(plain(label));
    return attribute === 'port' || attribute === 'version'
      ? entryClaims(subject, attribute, written, cite(doc.file, line))
      : [];
  });
}
