import { cp, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../files.ts';
import { removeTree } from './scratch.ts';

const MOST_SECRET_BYTES = 100_000;
const SHORTEST_SECRET = 8;

/** Brings the paths of `copy` from the user's work tree into a checkout. */
export async function copyIn(paths: string[], project: string, checkoutDir: string): Promise<void> {
  for (const path of paths) {
    if (!(await unlessMissing(stat(join(project, path)))))
      throw new PawlError('bad-config', `copy: ${join(project, path)} is not there, on the machine that builds.`);
    await removeTree(join(checkoutDir, path));
    await cp(join(project, path), join(checkoutDir, path), {
      recursive: true,
      dereference: true,
      filter: (source) => basename(source) !== '.git',
    });
  }
}

/** What a step might print from a copied file: each of its lines, settings and quoted strings. */
export async function secretsOf(paths: string[], project: string): Promise<string[]> {
  const secrets: string[] = [];
  for (const path of paths) {
    const found = await unlessMissing(stat(join(project, path)));
    if (!found?.isFile() || found.size > MOST_SECRET_BYTES) continue;
    const text = await readFile(join(project, path), 'utf8');
    secrets.push(
      ...text.split('\n').map((line) => line.trim()),
      ...Object.values(parseEnv(text)).map(String),
      ...[...text.matchAll(/[:=]\s*["'`]?([^\s"'`,;]+)/g)].map(([, value = '']) => value),
    );
  }
  return [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET);
}
