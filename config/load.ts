import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { PawlError } from '../domain/reasons.ts';
import { ConfigFile } from './schema.ts';

const MOST_BYTES = 1_000_000;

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
    : [issue];

/** Each problem is reported as `file:line: key: cause`. */
export function parseConfig(text: string, file: string): ConfigFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw new PawlError('bad-config', `${at(syntax.pos[0])}: ${syntax.message}`);

  let value: unknown;
  try {
    // A key with nothing after it, such as one whose lines are all commented out, counts as absent.
    value = document.toJS({ reviver: (_key, item) => item ?? undefined }) ?? {};
  } catch (error) {
    throw new PawlError('bad-config', `${file}: ${(error as Error).message}`);
  }
  const parsed = ConfigFile.safeParse(value);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues
    .flatMap(problemsOf)
    .slice(0, 20)
    .map(({ path, message }) => `${at(offsetOf(document, path))}: ${path.join('.') || 'the file'}: ${message}`);
  throw new PawlError('bad-config', lines.join('\n'));
}

/** Reads the named config, or the project's `pawl.yaml`. A workflow that needs nothing works without one. */
export async function loadConfig(project: string, named: string | undefined, needs: Need[] = []) {
  const file = named ?? join(project, 'pawl.yaml');
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) {
    if (!named && needs.length === 0) return { file, config: ConfigFile.parse({}) };
    throw new PawlError('bad-config', `There is no config at ${file}. \`pawl init\` writes one.`);
  }
  if (found.size > MOST_BYTES) throw new PawlError('bad-config', `${file} is larger than the limit of 1 MB.`);
  const config = parseConfig(new TextDecoder().decode(await readFile(file)), file);
  const unmet = needs.map((need) => NEEDS[need]).find(({ met }) => !met(config));
  if (unmet) throw new PawlError('bad-config', `${file}: ${unmet.message}`);
  return { file, config };
}
