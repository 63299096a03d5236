// Writes docs/pawl.schema.json, and the tables of docs/reference/config.md, from the config's schema. A test compares them with it.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { DURATION_PATTERN, jsonSchema, type Node } from '../config/json-schema.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';

const MARK = '<!-- What follows is written by `npm run docs`. -->';

const asNode = (value: unknown) => (typeof value === 'object' && value ? (value as Node) : undefined);
const code = (value: unknown) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

function typeOf(node: Node): string {
  const { type, anyOf, items, minimum, maximum, pattern, properties } = node;
  if (items) return `list of ${typeOf(items as Node)}`;
  if (anyOf?.[0]?.items) return typeOf(anyOf[0]);
  if (anyOf) return anyOf.map(typeOf).join(', or ');
  if (node.const ?? node.enum) return (node.enum ?? [node.const]).map(code).join(', ');
  if (pattern === DURATION_PATTERN) return 'duration';
  if (type === 'object') return properties ? code(`{ ${Object.keys(properties).join(', ')} }`) : 'map';
  if (type === 'string') return node.format === 'uri' ? 'URL' : 'text';
  return minimum !== undefined && maximum !== undefined ? `${minimum} to ${maximum}` : String(type);
}

export interface Key {
  path: string;
  type: string;
  byDefault: string;
  meaning?: string;
}

/** Each kind of agent has keys of its own; one that several share is listed once. */
function keysOfKinds(kinds: Node[], path: string): Key[] {
  const all = kinds.flatMap((kind) =>
    keysOf(kind, path).map((key) => ({ key, kind: asNode(kind.properties?.kind)?.const })),
  );
  return [...Map.groupBy(all, ({ key }) => key.path)].map(([name, uses]) => {
    const { key } = uses[0] as (typeof all)[number];
    const type = [...new Set(uses.map((use) => use.key.type))].join(', ');
    const only = uses.length < kinds.length ? ` (${uses.map(({ kind }) => code(kind)).join(', ')})` : '';
    return { ...key, path: name, type, meaning: key.meaning && key.meaning + only };
  });
}

/** The keys below a node that hold a value. */
export function keysOf(node: Node, path = ''): Key[] {
  if (node.oneOf) return keysOfKinds(node.oneOf, path);
  const [entry, item] = [asNode(node.additionalProperties), asNode(node.items)];
  if (entry ?? item) return keysOf((entry ?? item) as Node, entry ? `${path}.NAME` : `${path}[]`);
  return Object.entries(node.properties ?? {}).flatMap(([name, value]) => {
    const [child, own] = [value as Node, path ? `${path}.${name}` : name];
    const below = keysOf(child, own);
    const given = child.default !== undefined && !/^(\{\}|\[\])$/.test(JSON.stringify(child.default));
    const need = node.required?.includes(name) ? 'required' : '';
    const byDefault = given ? code(child.default) : need;
    const key = { path: own, type: typeOf(child), byDefault, meaning: child.description };
    return below.length > 0 ? below : [key];
  });
}

/** `docs/reference/config.md`, with its tables made anew. */
export function configReference(page: string): string {
  const schema = jsonSchema();
  const sections = Map.groupBy(keysOf(schema), ({ path }) => /^(\w+)\./.exec(path)?.[1] ?? '');
  const parts = [...sections].map(([name, keys]) =>
    [
      name ? `## \`${name}\`\n\n${asNode(schema.properties?.[name])?.description}.\n` : '## At the top\n',
      '| Key | Value | Default | Meaning |',
      '|---|---|---|---|',
      ...keys.map(
        ({ path, type, byDefault, meaning }) =>
          `| ${code(name ? path.slice(name.length + 1) : path)} | ${type} | ${byDefault} | ${meaning} |`,
      ),
    ].join('\n'),
  );
  return `${[page.slice(0, page.indexOf(MARK)) + MARK, ...parts].join('\n\n')}\n`;
}

if (import.meta.main) {
  const [page, schema] = ['reference/config.md', 'pawl.schema.json'].map((name) =>
    join(PACKAGE_ROOT, 'docs', name),
  ) as [string, string];
  await writeFile(page, configReference(await readFile(page, 'utf8')));
  await writeFile(schema, JSON.stringify(jsonSchema(), null, 2));
  await execa('biome', ['format', '--write', page, schema], { cwd: PACKAGE_ROOT, preferLocal: true });
}
