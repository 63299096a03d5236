export interface Image {
  registry?: string;
  /** `library/` is dropped. */
  repository: string;
  /** The last part of the repository. */
  name: string;
  tag?: string;
  digest?: string;
}

/** The tag of an image whose chart chooses it. */
export const UNKNOWN_TAG = '?';

export function parseImage(reference: string): Image {
  const [named = '', digest] = reference.split('@');
  const parts = named.toLowerCase().split('/');
  const registry = parts.length > 1 && /[.:]|^localhost$/.test(parts[0] ?? '') ? parts.shift() : undefined;
  const [name = '', tag] = (parts.pop() ?? '').split(':');
  const repository = [...parts, name].join('/').replace(/^library\//, '');
  return { registry: registry?.replace(/^(index|registry-1)\.(?=docker\.io$)/, ''), repository, name, tag, digest };
}

const differ = (a?: string, b?: string) => a !== undefined && b !== undefined && a !== b;

/** Whether what Docker shows is surely another image. It may strip the registry or digest, cut the name, or show an id. */
export function isOtherImage(declared: string, shown: string): boolean {
  if (/^(sha256:)?[\da-f]{12,64}$|…$/.test(shown)) return false;
  const [a, b] = [parseImage(declared), parseImage(shown)];
  if (a.repository !== b.repository || differ(a.registry, b.registry)) return true;
  if (a.tag === UNKNOWN_TAG) return false;
  if (a.digest && b.digest) return a.digest !== b.digest;
  return a.digest || b.digest ? differ(a.tag, b.tag) : (a.tag ?? 'latest') !== (b.tag ?? 'latest');
}
