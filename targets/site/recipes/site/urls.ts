import { posix } from 'node:path';

/** Stands for the site's own origin, wherever it is served. */
export const ORIGIN = 'http://site.invalid';

export const isOwn = (url: URL) => url.origin === ORIGIN;

export const resolve = (reference: string | undefined, base: URL | string) =>
  (reference?.trim() && URL.parse(reference, base)) || undefined;

const splitQuery = (reference: string) => {
  const at = reference.search(/[?#]|$/);
  return [reference.slice(0, at), reference.slice(at)] as const;
};

/** `reference`, which is written in the file at `from`, as the document that names `from` would write it. */
export function rebase(reference: string, from: string): string {
  if (/^([a-z][a-z\d+.-]*:|[/#]|$)/i.test(reference)) return reference;
  const [path, query] = splitQuery(reference);
  return posix.join(posix.dirname(splitQuery(from)[0]), path) + query;
}

/** The path of a file beside this one: `sibling('a/b.js', '.min.js')` is `a/b.min.js`. */
export const sibling = (path: string, ending: string) => path.replace(/(\.\w+)?$/, ending);

/** The same for a reference, whose query and fragment stay. */
export function siblingReference(reference: string, ending: string): string {
  const [path, query] = splitQuery(reference.trim());
  return sibling(path, ending) + query;
}
