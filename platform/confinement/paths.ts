import { lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { unlessThrown } from '../errors.ts';

/** Linux's own limit. */
const MOST_LINKS = 40;

export const within = (path: string, dir: string) => path === dir || path.startsWith(dir === '/' ? dir : `${dir}/`);

/** Node looks for a package's dependencies in each `node_modules` above it. */
export const packagesAround = (path: string) => path.match(/^.*?\/node_modules(?=\/)/)?.[0];

export const expandHome = (path: string) => (path.startsWith('~/') ? join(homedir(), path.slice(2)) : path);

/** Undefined for what is gone, or closed to this user. */
export const statOf = (path: string) => unlessThrown(() => statSync(path, { throwIfNoEntry: false }));

export const entriesOf = (dir: string) => unlessThrown(() => readdirSync(dir, { withFileTypes: true })) ?? [];

export interface Trail {
  real: string;
  /** The symlinks on the way, each with its target. A sandbox needs them all for the path to work under its name. */
  links: [string, string][];
}

/** Resolves an absolute path as the kernel does. Undefined if it leads nowhere. */
export function follow(path: string): Trail | undefined {
  const trail: Trail = { real: '/', links: [] };
  const ahead = path.split('/');
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === '') continue;
    const next = name === '..' ? dirname(trail.real) : join(trail.real, name);
    const stats = unlessThrown(() => lstatSync(next, { throwIfNoEntry: false }));
    if (!stats || trail.links.length > MOST_LINKS) return undefined;
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(next);
      trail.links.push([next, target]);
      ahead.unshift(...target.split('/'));
      if (isAbsolute(target)) trail.real = '/';
    } else trail.real = next;
  }
  return trail;
}

export const realPaths = (paths: string[]) => paths.flatMap((path) => follow(path)?.real ?? []);
