import { join } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { describeIssue } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { ownerCheck } from './owner.ts';
import { ConfigFile } from './schema.ts';
import { readTextFile } from './text-file.ts';
import { checkShape, MOST_CONFIG_BYTES, YamlFault } from './yaml.ts';

const PROBLEMS_SHOWN = 20;

/** What a workflow cannot run without. */
export type Need = 'fitness' | 'builder';

const NEEDS: Record<Need, { met(config: ConfigFile): boolean; message: string }> = {
  fitness: {
    met: ({ fitness }) => Boolean(fitness.lighthouse ?? fitness.command),
    message: 'fitness: there is nothing to measure; set fitness.lighthouse or fitness.command',
  },
  builder: {
    met: ({ roles, fusion }) => roles.builder.length > 0 || fusion.asBuilder,
    message: 'roles.builder: there is no builder; name one of the agents here',
  },
};

/** The offset of a key, or of the nearest one above it that the file has. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

const problemsOf = (issue: z.core.$ZodIssue) =>
  issue.code === 'unrecognized_keys'
    ? issue.keys.map((key) => ({ path: [...issue.path, key], message: 'there is no such key' }))
    : [{ path: issue.path, message: describeIssue(issue) }];

/** Each problem is reported as `file:line: key: cause`. */
export function parseConfig(text: string, file: string): ConfigFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;

  let value: unknown;
  try {
    checkShape(document);
    // A key with nothing after it, such as one whose lines are all commented out, counts as absent.
    value = document.toJS({ maxAliasCount: -1, reviver: (_key, item) => item ?? undefined }) ?? {};
  } catch (error) {
    // Text from a web page brings them, and nobody can see one.
    const hint = /(^ *|:)\u00a0/m.test(text)
      ? '. The file has no-break spaces, which YAML does not take for spaces.'
      : '';
    const place = error instanceof YamlFault ? at(error.offset) : file;
    throw new PawlError('bad-config', `${place}: ${(error as Error).message}${hint}`);
  }
  const parsed = ConfigFile.safeParse(value);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues
    .flatMap(problemsOf)
    .slice(0, PROBLEMS_SHOWN)
    .map(({ path, message }) => `${at(offsetOf(document, path))}: ${path.join('.') || 'the file'}: ${message}`);
  throw new PawlError('bad-config', lines.join('\n'));
}

/** Reads the named config, or the project's `pawl.yaml`. A workflow that needs nothing works without one. */
export async function loadConfig(project: string, named: string | undefined, needs: Need[] = []) {
  const file = named ?? join(project, 'pawl.yaml');
  const text = await readTextFile(file, MOST_CONFIG_BYTES, 'bad-config', ownerCheck(project, file));
  if (text === undefined) {
    if (!named && needs.length === 0) return { file, config: ConfigFile.parse({}) };
    throw new PawlError('bad-config', `There is no config at ${file}. \`pawl init\` writes one.`);
  }
  const config = parseConfig(text, file);
  const unmet = needs.map((need) => NEEDS[need]).find(({ met }) => !met(config));
  if (unmet) throw new PawlError('bad-config', `${file}: ${unmet.message}`);
  return { file, config };
}
