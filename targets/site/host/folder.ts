import { createReadStream } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { extname, join, relative, sep } from 'node:path';
import { contentType } from 'mime-types';
import parseRange from 'range-parser';
import { unlessThrown } from '../../../platform/errors.ts';
import { type Answer, type Answerer, type Ask, plainText } from './messages.ts';

/** A larger file is streamed. */
const LARGEST_IN_MEMORY = 16e6;

export interface Folder {
  dir: string;
  /** No link is followed out of this folder. */
  root: string;
}

export const isHidden = (name: string) => name.startsWith('.') && name !== '.well-known';

/** Links may pass through hidden folders, as pnpm's do, but never to these. */
const isForbidden = (name: string) => /^(\.\.|\.git|\.env.*)$/i.test(name);

/** Where a path leads, unless that is nowhere, out of `root`, or to the repository's or the user's private files. */
export async function resolveInside(root: string, path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  const names = real && relative(await realpath(root), real).split(sep);
  return names && !names.some(isForbidden) ? real : undefined;
}

/** The real path of a regular file that may be served. */
export async function servableFile({ dir, root }: Folder, path: string): Promise<string | undefined> {
  const real = path.split('/').some(isHidden) ? undefined : await resolveInside(root, join(dir, path));
  return real && (await stat(real)).isFile() ? real : undefined;
}

async function fileAnswer(file: string, name: string, { headers: { range } }: Pick<Ask, 'headers'>): Promise<Answer> {
  const { size } = await stat(file);
  const headers = {
    'content-type': contentType(extname(name)) || 'application/octet-stream',
    'content-length': size,
    'accept-ranges': 'bytes',
    // Caching is the host's business, so it gives no audit anything to fault. Every visit starts with an empty cache.
    'cache-control': 'public, max-age=31536000',
  };
  const ranges = range ? parseRange(size, range) : undefined;
  if (ranges === -1) return { status: 416, headers: { 'content-range': `bytes */${size}` } };
  const part = Array.isArray(ranges) && ranges.length === 1 ? ranges[0] : undefined;
  if (!part)
    return { status: 200, headers, body: size > LARGEST_IN_MEMORY ? createReadStream(file) : await readFile(file) };
  const { start, end } = part;
  return {
    status: 206,
    headers: { ...headers, 'content-length': end - start + 1, 'content-range': `bytes ${start}-${end}/${size}` },
    body: createReadStream(file, part),
  };
}

/** Answers from a folder, as a static host does. */
export function folderAnswerer(folder: Folder, { leavesSlashAlone = false }): Answerer {
  async function firstOf(names: string[], ask: Pick<Ask, 'headers'>) {
    for (const name of names) {
      const file = await servableFile(folder, name);
      if (file) return fileAnswer(file, name, ask);
    }
    return undefined;
  }

  return async (ask) => {
    const { pathname, search } = ask.url;
    const path = unlessThrown(() => decodeURIComponent(pathname));
    if (path === undefined) return plainText(400, 'Bad address');
    const names = path.endsWith('/')
      ? [`${path}index.html`, `${path.slice(0, -1)}.html`]
      : [path, `${path}.html`, ...(leavesSlashAlone ? [`${path}/index.html`] : [])];
    const found = await firstOf(names, ask);
    if (found) return found;
    if (await servableFile(folder, `${path}/index.html`))
      return { status: 301, headers: { location: `${pathname.replace(/^\/+/, '/')}/${search}` } };
    const ownPage = await firstOf(['404.html'], { headers: {} });
    return ownPage ? { ...ownPage, status: 404 } : plainText(404, 'Not found');
  };
}
