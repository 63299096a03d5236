import { join } from 'node:path';
import { entriesOf, statOf, within } from './paths.ts';
import type { Plan } from './sandbox.ts';

/** System files that anyone may read, but that often hold a token. */
const TOKEN_FILES = ['/etc/environment', '/etc/npmrc', '/usr/etc/npmrc', '/usr/local/etc/npmrc'];

/** What only its owner may read. A step of root's is still that owner, although it has no capabilities. */
export function ownersOnly(dir: string): string[] {
  return entriesOf(dir).flatMap((entry) => {
    const path = join(dir, entry.name);
    const stats = entry.isSymbolicLink() ? undefined : statOf(path);
    if (!stats) return [];
    if (!(stats.mode & 0o004)) return [path];
    return stats.isDirectory() ? ownersOnly(path) : [];
  });
}

export const systemSecrets = () => [...['/etc', '/usr/local/etc'].flatMap(ownersOnly), ...TOKEN_FILES];

type Kind = 'read' | 'write' | 'hide';

/**
 * Bubblewrap's arguments for a plan's files. Where paths nest, the deeper one holds.
 * `covered` paths are hidden too, but yield to a grant of that very path.
 */
export function mountArguments({ read, write, hidden }: Pick<Plan, 'read' | 'write' | 'hidden'>, covered: string[]) {
  const kinds = new Map<string, Kind>();
  for (const path of covered) kinds.set(path, 'hide');
  for (const { real } of read) kinds.set(real, 'read');
  for (const { real } of write) kinds.set(real, 'write');
  for (const path of hidden) kinds.set(path, 'hide');

  const mounts: [string, Kind][] = [];
  const kindAt = (path: string) => mounts.findLast(([dir]) => within(path, dir))?.[1] ?? 'hide';
  for (const [path, kind] of [...kinds].sort(([a], [b]) => a.length - b.length)) {
    if (kind !== kindAt(path)) mounts.push([path, kind]);
  }

  const links = new Map([...read, ...write].flatMap(({ links }) => links));
  const emptied = mounts.filter(([path, kind]) => kind === 'hide' && statOf(path)?.isDirectory()).map(([path]) => path);
  return [
    ...mounts.flatMap(([path, kind]) => {
      if (kind !== 'hide') return [kind === 'read' ? '--ro-bind' : '--bind', path, path];
      return emptied.includes(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    }),
    ...[...links].flatMap(([path, target]) => (kindAt(path) === 'hide' ? ['--symlink', target, path] : [])),
    ...[...emptied, '/'].flatMap((path) => ['--remount-ro', path]),
  ];
}
