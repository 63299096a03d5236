import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { Config } from '../../../../config/schema.ts';
import { within } from '../../../../platform/confinement/paths.ts';
import { scopeMatcher } from '../../../../platform/protected.ts';
import { sourceFolders } from './folders.ts';
import { decode } from './text.ts';
import { isOwn, ORIGIN } from './urls.ts';

const MOST_FILE_BYTES = 20 * 1024 * 1024;
/** Of the scope's limit on size. A patch spells binary files a quarter longer. */
const SHARE_FOR_NEW_FILES = 0.7;

/** Where the usual hosts and servers take a site's response headers from. */
const HOST_SETTINGS = [
  ...['_headers', 'netlify.toml', 'vercel.json', 'firebase.json', 'staticwebapp.config.json'],
  ...['.htaccess', 'nginx.conf', 'Caddyfile', 'web.config'],
];

/** A source file, and the address that it is served at. */
export interface Source {
  path: string;
  url: URL;
}

export type Site = ReturnType<typeof openSite>;

/**
 * The sources of a site, with the edits made so far. Nothing reaches the disk before `save`.
 * `note` says what was left alone, and why.
 */
export function openSite(folder: string, config: Config, note: (message: string) => void) {
  const dir = realpathSync(folder);
  const foldersFor = sourceFolders(dir, config);
  const inScope = scopeMatcher(config);
  const edits = new Map<string, Buffer>();
  let writes = 0;

  /** Links are not followed: the scope would be asked about one path, and another would be written. */
  function isSource(path: string) {
    // What `copy` brings in may be secret, and must not reach a candidate as a minified or inlined copy.
    if (config.copy.some((copied) => within(path, copied))) return false;
    const file = join(dir, path);
    if (path.startsWith('../') || !existsSync(file) || realpathSync(file) !== file) return false;
    const stats = statSync(file);
    if (stats.size > MOST_FILE_BYTES) note(`${path} is over 20 MB`);
    return stats.isFile() && stats.size <= MOST_FILE_BYTES;
  }

  function locate(url: URL, name = percentDecode(url.pathname)): Source | undefined {
    const path = foldersFor(name)
      .map((root) => posix.join(root, name))
      .find((each) => edits.has(each) || isSource(each));
    return path === undefined ? undefined : { path, url };
  }

  function locatePage(route: string) {
    const { pathname } = new URL(route, ORIGIN);
    const at = (path: string, name?: string) => locate(new URL(path, ORIGIN), name);
    const fallback = config.fitness.lighthouse?.fallback;
    const paths = [pathname, `${pathname}.html`, posix.join(pathname, 'index.html')];
    const own = paths
      .values()
      .map((path) => at(path))
      .find(Boolean);
    const page = own ?? (fallback && at(pathname, fallback));
    if (page && /\.html?$/i.test(page.path)) return [{ ...page, route }];
    note(`${route} is not served from an HTML source file`);
    return [];
  }

  function mayEdit(path: string) {
    if (!inScope(path)) note(`${path} is out of scope`);
    return inScope(path);
  }

  /** Replaces a file. False if the scope forbids it. */
  function write(path: string, bytes: Buffer) {
    if (!mayEdit(path)) return false;
    edits.set(path, bytes);
    writes++;
    return true;
  }

  function objectionToAdding(path: string, bytes: Buffer) {
    // The pages need room too, since they have to be edited to load a new file.
    if (edits.size + pages.length >= config.scope.maxFiles) return 'would be one file too many for the scope';
    const size = [...edits.values()].reduce((total, { length }) => total + length, bytes.length);
    if (size > config.scope.maxMegabytes * 1e6 * SHARE_FOR_NEW_FILES) return 'would be too large for the scope';
    const isIgnored = spawnSync('git', ['check-ignore', '--quiet', '--', `./${path}`], { cwd: dir }).status === 0;
    return isIgnored ? 'would be ignored by git, and so be missing from the change' : undefined;
  }

  /** Adds a file. False if it could not be part of the change, or another file has that name. */
  function create(path: string, bytes: Buffer) {
    const isTaken = edits.has(path) || lstatSync(join(dir, path), { throwIfNoEntry: false });
    if ((edits.has(path) || isSource(path)) && read(path).equals(bytes)) return true;
    const objection = isTaken ? 'is there already, with other content' : objectionToAdding(path, bytes);
    if (objection) note(`${path} ${objection}`);
    return !objection && write(path, bytes);
  }

  const pages = (config.fitness.lighthouse?.pages ?? []).flatMap(locatePage);
  const read = (path: string) => edits.get(path) ?? readFileSync(join(dir, path));
  const hostSettings = HOST_SETTINGS.flatMap((name) =>
    ['.', ...foldersFor(name)].map((root) => posix.join(root, name)),
  );

  return {
    /** The measured pages whose HTML is a source, each with its name in the config. */
    pages,
    /** The project has its host send a content security policy. */
    sendsContentPolicy: hostSettings
      .filter(isSource)
      .some((path) => /content-security-policy(?!-report)/i.test(decode(read(path)).text)),
    /** The source that is served unchanged at an address, if there is one. */
    find: (url: URL | undefined) => (url && isOwn(url) ? locate(url) : undefined),
    bytes: ({ path }: Source) => read(path),
    text: ({ path }: Source) => decode(read(path)),
    write,
    create,
    mayEdit,
    writes: () => writes,
    note,
    save() {
      for (const [path, bytes] of edits) writeFileSync(join(dir, path), bytes);
    },
  };
}
