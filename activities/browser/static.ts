import { realpath, stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join, relative, sep } from 'node:path';
import send from 'send';
import { listenOnLoopback } from '../confinement/sockets.ts';
import type { Listener } from '../confinement/types.ts';

interface Folder {
  dir: string;
  /** No link is followed out of this folder. */
  root: string;
  /** The file in `dir` that answers routes without a file. */
  fallback?: string | undefined;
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

async function answer(folder: Folder, request: IncomingMessage, response: ServerResponse) {
  const { pathname, search } = new URL(`http://site${request.url}`);
  const path = decodeURIComponent(pathname);
  const find = (name: string) => servableFile(folder, name);
  let file = path.endsWith('/')
    ? await find(`${path}index.html`)
    : ((await find(path)) ?? (await find(`${path}.html`)));
  if (!file && (await find(`${path}/index.html`))) {
    return response.writeHead(301, { location: `${pathname.replace(/^\/+/, '/')}/${search}` }).end();
  }
  // A missing script or image stays a 404: as HTML with status 200, it would go unnoticed.
  if (!file && folder.fallback && request.headers.accept?.includes('text/html')) file = await find(folder.fallback);
  if (!file) return response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
  // Caching is the host's business, so it gives no audit anything to fault. Every visit starts with an empty cache.
  return send(request, encodeURIComponent(file), {
    dotfiles: 'allow',
    maxAge: '1y',
    etag: false,
    lastModified: false,
  }).pipe(response);
}

/** Serves a folder on loopback, as a static host would. */
export async function serveFolder(folder: Folder): Promise<Listener> {
  const server = createServer((request, response) => {
    answer(folder, request, response).catch(() => response.writeHead(400).end());
  });
  return listenOnLoopback(server);
}
