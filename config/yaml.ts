import { type Document, isAlias, isCollection, isNode, isPair, isScalar, type Node, visit } from 'yaml';
import { sum } from '../domain/lists.ts';

/** A run's config travels in Temporal's payloads, of at most 2 MB, and JSON may take six bytes for a character. */
export const MOST_CONFIG_BYTES = 200_000;
const DEEPEST = 20;
/** The library searches all earlier aliases for each one. */
const MOST_ALIASES = 1000;
const LONGEST = { key: 200, text: 20_000 };

/** Something wrong at an offset of a YAML text. */
export class YamlFault extends Error {
  readonly offset: number;

  constructor(offset: number | undefined, message: string) {
    super(message);
    this.offset = offset ?? 0;
  }
}

const TOO_DEEP = `it nests deeper than the limit of ${DEEPEST} levels`;

/** For a document parsed without `uniqueKeys`: the library's own check takes quadratic time. */
export function refuseRepeatedKeys(document: Document): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) throw new YamlFault(key.range?.[0], `Map keys must be unique; "${key}" is repeated`);
        seen.add(key.value);
      }
    },
  });
}

/** Refuses a config that is not YAML, or is past a limit, without writing out its aliases. */
export function checkShape(document: Document): void {
  const error = document.errors.find(({ code }) => code === 'RESOURCE_EXHAUSTION') ?? document.errors[0];
  if (error) throw new YamlFault(error.pos[0], error.code === 'RESOURCE_EXHAUSTION' ? TOO_DEEP : error.message);

  const anchored = new Map<string, number>();
  let aliases = 0;

  function sizeOfContent(node: Node, depth: number): number {
    if (isAlias(node)) return anchored.get(node.source) ?? 0;
    if (!isCollection(node)) return String(node.value ?? '').length;
    const sizes = node.items.map((item) =>
      isPair(item) ? sizeOf(item.key, depth + 1, 'key') + sizeOf(item.value, depth + 1) : sizeOf(item, depth + 1),
    );
    return sum(sizes);
  }

  /** In characters, with aliases written out. */
  function sizeOf(node: unknown, depth: number, kind: keyof typeof LONGEST = 'text'): number {
    if (!isNode(node)) return 0;
    const fault = (message: string) => new YamlFault(node.range?.[0], message);
    if (depth > DEEPEST) throw fault(TOO_DEEP);
    if (isAlias(node) && ++aliases > MOST_ALIASES) throw fault(`it has more than the limit of ${MOST_ALIASES} aliases`);
    // An alias inside its own anchor has no end.
    if (node.anchor) anchored.set(node.anchor, Infinity);
    const size = sizeOfContent(node, depth);
    if (isScalar(node) && size > LONGEST[kind])
      throw fault(`a ${kind} is longer than the limit of ${LONGEST[kind]} characters`);
    if (isScalar(node) && String(node.value).includes('\0')) throw fault(`a ${kind} holds a NUL character`);
    if (size > MOST_CONFIG_BYTES)
      throw fault(`with its aliases written out, it is larger than the limit of ${MOST_CONFIG_BYTES / 1e3} kB`);
    if (node.anchor) anchored.set(node.anchor, size);
    return size + 1;
  }

  sizeOf(document.contents, 0);
  refuseRepeatedKeys(document);
}
