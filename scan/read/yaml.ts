import { isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseAllDocuments } from 'yaml';
import { type File, Unreadable } from './files.ts';

/** A YAML value that knows its line. Scalars stay text, so that 16.10 is not 16.1. Aliases are shared, never expanded. */
export interface Yaml {
  value: string | null | Yaml[] | Map<string, Yaml>;
  file: File;
  /** For a mapping or a list under a key, the line of that key. */
  line: number;
  tag?: string;
}

export const textOf = (node?: Yaml) => (typeof node?.value === 'string' ? node.value : undefined);
export const entriesOf = (node?: Yaml) => (node?.value instanceof Map ? node.value : new Map<string, Yaml>());
export const child = (node: Yaml | undefined, key: string) => entriesOf(node).get(key);
/** A list, or a single value as a list of one. */
export function itemsOf(node?: Yaml): Yaml[] {
  if (!node?.value) return [];
  return Array.isArray(node.value) ? node.value : [node];
}

interface Reading {
  /** What to parse in place of the file's own text. It starts after `skipped` lines. */
  text?: string;
  skipped?: number;
  repeatedKeys?: 'refused' | 'last wins';
}

/** The documents in a file. */
export function parseYaml(
  file: File,
  { text = file.text, skipped = 0, repeatedKeys = 'refused' }: Reading = {},
): Yaml[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line + skipped;
  const fault = (offset: number, what: string) => new Unreadable(`line ${lineAt(offset)}: ${what}`);
  const anchors = new Map<string, Yaml>();

  function convert(node: ParsedNode): Yaml {
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw fault(node.range[0], `*${node.source} has no anchor before it`);
      return target;
    }
    const converted = { value: read(node), file, line: lineAt(node.range[0]), tag: node.tag };
    if (node.anchor) anchors.set(node.anchor, converted);
    return converted;
  }

  function read(node: ParsedNode): Yaml['value'] {
    if (isScalar(node)) return node.type === 'PLAIN' && /^(|~|null)$/i.test(node.source) ? null : node.source;
    if (isSeq(node)) return node.items.map(convert);
    if (!isMap(node)) return null;
    const own = new Map<string, Yaml>();
    for (const { key, value } of node.items) {
      const name = textOf(convert(key)) ?? '';
      if (own.has(name) && repeatedKeys === 'refused') throw fault(key.range[0], `the key "${name}" appears twice`);
      const entry = value ? convert(value) : { value: null, file, line: 0 };
      own.set(name, typeof entry.value === 'string' ? entry : { ...entry, line: lineAt(key.range[0]) });
    }
    // Of merged mappings the first wins, and a mapping's own keys win over all.
    const merged = itemsOf(own.get('<<')).toReversed();
    own.delete('<<');
    return merged.length > 0 ? new Map([...merged.flatMap((each) => [...entriesOf(each)]), ...own]) : own;
  }

  // Go's parser, which Compose and Kubernetes use, ends an alias at a colon.
  const spaced = text.replace(/^( *(?:- )?\*[\w-]+):(?=\s|$)/gm, '$1 :');
  // The library's own check for repeated keys takes quadratic time, and its pretty errors quote lines that may hold secrets.
  const options = { lineCounter, schema: 'failsafe', uniqueKeys: false, prettyErrors: false };
  return [...parseAllDocuments(spaced, options)].flatMap(({ errors: [error], contents }) => {
    if (error?.code === 'RESOURCE_EXHAUSTION') throw fault(error.pos[0], 'it is nested too deeply');
    if (error) throw fault(error.pos[0], `not valid YAML: ${error.message}`);
    return contents ? [convert(contents)] : [];
  });
}
