import { readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { digestOfFile } from '../../../platform/digest.ts';
import { servableFile } from '../host/folder.ts';
import type { Look } from './rules/observation.ts';

const MOST_PAGES = 2000;
const LINK = /^the link to (\/[^#]*)/;
const REFERENCE = /\b(?:src|href)\s*=\s*["']?([^"'\s>?#]+)/gi;

export const canonical = (path: string) => posix.normalize(`/${path}`).replace(/\/index\.html?$/, '/');

const isPage = (path: string) => /^(\.html?|\.php)?$/.test(posix.extname(path.replace(/\?.*/, '')));

/** The site's own pages that these link to. */
export const linkedPages = (looks: Look[]): string[] =>
  looks
    .flatMap(({ items }) => items.flatMap(({ kind, name }) => (kind === 'control' && LINK.exec(name)?.[1]) || []))
    .filter((path) => isPage(path) && !/(log|sign)[-_]?(out|off)/i.test(path))
    .map(canonical);

async function* pagesIn(dir: string, path = '/'): AsyncGenerator<string> {
  const entries = await readdir(join(dir, path), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
    if (/^(\.|node_modules$|bower_components$)/.test(entry.name)) continue;
    if (entry.isDirectory()) yield* pagesIn(dir, `${path}${entry.name}/`);
    else if (entry.isFile() && /\.html?$/.test(entry.name)) yield path + entry.name;
  }
}

/** A page of the original, the files that its markup names, and which of them the candidate changed. */
export interface Sharer {
  path: string;
  files: string[];
  changed: string[];
}

/** The pages of a served folder that have changed, or that name a file that has. */
export async function pagesSharingChanges(serve: string, original: Checkout, candidate: Checkout): Promise<Sharer[]> {
  async function digest({ dir, root }: Checkout, path: string) {
    const file = await servableFile({ dir: join(dir, serve), root }, path);
    return file && digestOfFile(file);
  }
  const differs = new Map<string, boolean>();
  const sharers: Sharer[] = [];
  let read = 0;
  for await (const path of pagesIn(join(original.dir, serve))) {
    if (++read > MOST_PAGES) break;
    const markup = await readFile(join(original.dir, serve, path), 'utf8');
    const files = Array.from(markup.matchAll(REFERENCE), ([, url = '']) => url)
      .filter((url) => /^(?!\/\/)[^:]+\.(?!html?$)\w+$/.test(url))
      .map((url) => posix.resolve(posix.dirname(path), url));
    for (const file of [path, ...files]) {
      if (!differs.has(file)) differs.set(file, (await digest(original, file)) !== (await digest(candidate, file)));
    }
    const changed = [path, ...files].filter((file) => differs.get(file));
    if (changed.length > 0) sharers.push({ path: canonical(path), files, changed });
  }
  return sharers;
}

/**
 * Unmeasured pages, most telling first: those with a changed file that no page before them loads, then those that share
 * a change and are least like the pages before them, then those that are merely linked.
 */
export function rankPages(measured: string[], loaded: string[], linked: string[], sharers: Sharer[], most: number) {
  const seen = new Set(loaded);
  const unseen = (files: string[]) => files.filter((file) => !seen.has(file)).length;
  const worth = ({ path, files, changed }: Sharer) =>
    100 * unseen(changed) + unseen(files) + Number(linked.includes(path)) / 2;
  const left = sharers.filter(({ path }) => !measured.includes(path));
  const ranked: Sharer[] = [];
  while (ranked.length < most && left.length > 0) {
    const best = left.sort((a, b) => worth(b) - worth(a)).shift() as Sharer;
    for (const file of best.files) seen.add(file);
    ranked.push(best);
  }
  const paths = new Set([...ranked, ...left].map(({ path }) => path).concat(linked));
  return [...paths].filter((path) => !measured.includes(path));
}
