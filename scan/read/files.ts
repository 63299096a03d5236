import { isUtf8 } from 'node:buffer';
import { unescape as unescapeUrl } from 'node:querystring';
import picomatch from 'picomatch';
import type { Citation, ScanResult } from '../../domain/proposals/proposal.ts';

/** A fault in one input. It costs that input, is listed in the result, and the scan goes on. */
export class Unreadable extends Error {}

const QUOTE_CONTEXT = 120;

/** Text with `\n` line ends and no byte order mark. */
export function decode(bytes: Uint8Array): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Unreadable('it is not UTF-8 text; save it as UTF-8');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

export interface File {
  path: string;
  text: string;
  lines: string[];
}

export const fileOf = (path: string, text: string): File => ({ path, text, lines: text.split('\n') });

export const breaksIn = (text: string) => text.split('\n').length - 1;

/** Quotes a line; of a long one, the part around `focus`. */
export function cite({ path, lines }: File, line: number, focus = ''): Citation {
  const text = (lines[line - 1] ?? '').trim();
  const from = text.length > 2 * QUOTE_CONTEXT ? Math.max(0, text.indexOf(focus) - QUOTE_CONTEXT) : 0;
  return { path, line, quote: text.slice(from, from + 2 * QUOTE_CONTEXT + focus.length) };
}

/** The files of one commit, by their paths in the project's folder. */
export interface Files {
  /** Every file and folder, read or not. */
  paths: Set<string>;
  /** The files that were read. */
  texts: Map<string, File>;
  unreadable: ScanResult['unreadable'];
}

/** Does `work`, or lists `path` as unreadable. */
export function attempt<Value>(
  { unreadable }: Pick<Files, 'unreadable'>,
  path: string,
  work: () => Value,
): Value | undefined {
  try {
    return work();
  } catch (error) {
    // A RangeError is a parser that ran out of stack on absurd nesting.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    unreadable.push({ path, reason: error instanceof Unreadable ? error.message : 'it is nested too deeply' });
    return undefined;
  }
}

/** The folders above a path, nearest first, ending with `.`. */
export function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), '.'];
}

/** The path that a link in the file `from` leads to, unless it leaves the repository. */
export function linkTarget(from: string, url: string): string | undefined {
  const base = `repository:/top/${from.split('/').map(encodeURIComponent).join('/')}`;
  const target = URL.parse(url.replace(/^\/(?!\/)/, '/top/'), base);
  if (target?.protocol !== 'repository:' || !target.pathname.startsWith('/top/')) return undefined;
  return unescapeUrl(target.pathname.slice('/top/'.length)).replace(/\/+/g, '/').replace(/\/$/, '');
}

/** Whether a path is one of these globs, or lies below one. */
export const matcher = (globs: string[]): ((path: string) => boolean) => {
  const matches = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  // With a second argument, as `some` passes one, picomatch returns an object.
  return (path) => matches(path);
};
