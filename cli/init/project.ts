import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { PawlError } from '../../domain/reasons.ts';
import type { Repository } from '../../platform/git/repository.ts';

/** What `init` found out about a project. */
export interface Project {
  setup?: string;
  build?: string;
  checks: string[];
  site?: { serve: string } | { start: string };
  pages: string[];
  /** Further pages that the user may want measured. */
  otherPages: string[];
}

const texts = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  packageManager: z.string().catch(''),
});

const PACKAGE_MANAGERS = [
  { name: 'pnpm', lockfile: 'pnpm-lock.yaml', setup: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', lockfile: 'yarn.lock', setup: 'yarn install --frozen-lockfile' },
  { name: 'bun', lockfile: 'bun.lock', setup: 'bun install --frozen-lockfile' },
  { name: 'npm', lockfile: 'package-lock.json', setup: 'npm ci' },
];

/** By the dependency that gives each away. A framework comes before the bundler that it is built on. */
const GENERATORS: Record<string, NonNullable<Project['site']>> = {
  next: { start: 'node_modules/.bin/next start --port $PORT' },
  nuxt: { start: 'node .output/server/index.mjs' },
  '@sveltejs/kit': { start: 'node_modules/.bin/vite preview --host 127.0.0.1 --port $PORT' },
  '@11ty/eleventy': { serve: '_site' },
  '@docusaurus/core': { serve: 'build' },
  'react-scripts': { serve: 'build' },
  gatsby: { serve: 'public' },
  astro: { serve: 'dist' },
  '@vue/cli-service': { serve: 'dist' },
  parcel: { serve: 'dist' },
  vite: { serve: 'dist' },
};

const SITE_FOLDERS = ['.', 'public', 'site', 'www', 'docs', 'dist', 'build', '_site', 'src'];

function readManifest(dir: string) {
  const path = join(dir, 'package.json');
  try {
    return Manifest.parse(existsSync(path) ? JSON.parse(new TextDecoder().decode(readFileSync(path))) : {});
  } catch (error) {
    throw new PawlError('bad-input', `${path} cannot be read: ${(error as Error).message}`);
  }
}

/** A monorepo keeps its lockfile above the project. */
function packageManager({ root, project }: Repository, declared: string) {
  for (let dir = project; dir.startsWith(root) && dir !== dirname(dir); dir = dirname(dir)) {
    const found = PACKAGE_MANAGERS.find(({ lockfile }) => existsSync(join(dir, lockfile)));
    if (found) return found;
  }
  const name = PACKAGE_MANAGERS.find((known) => declared.startsWith(`${known.name}@`))?.name ?? 'npm';
  return { name, setup: `${name} install` };
}

export function inspectProject(repository: Repository): Project {
  const { project } = repository;
  const { scripts, dependencies, devDependencies, packageManager: declared } = readManifest(project);
  const generator = Object.keys(GENERATORS).find((name) => name in dependencies || name in devDependencies);
  const folder = SITE_FOLDERS.find((name) => existsSync(join(project, name, 'index.html')));
  // A page at the top, with no generator, is a site that is served as it is committed.
  const builds = scripts.build !== undefined && (generator !== undefined || folder !== '.');
  const { name, setup } = packageManager(repository, declared);
  const hasTests = scripts.test !== undefined && !scripts.test.includes('no test specified');
  const checks = hasTests ? [`${name} run test`] : [];
  if (!builds) {
    const hasPackages = Object.keys({ ...dependencies, ...devDependencies }).length > 0;
    if (!folder) return { setup: hasTests || hasPackages ? setup : undefined, checks, pages: ['/'], otherPages: [] };
    const loadsPackages = readFileSync(join(project, folder, 'index.html'), 'utf8').includes('node_modules/');
    const others = globSync('*.html', { cwd: join(project, folder) }).filter((page) => page !== 'index.html');
    return {
      setup: hasTests || (hasPackages && loadsPackages) ? setup : undefined,
      checks,
      site: { serve: folder },
      pages: ['/'],
      otherPages: others.sort().map((page) => `/${page}`),
    };
  }
  const output = folder === undefined || folder === 'src' || folder === 'public' ? 'dist' : folder;
  return {
    setup,
    build: `${name} run build`,
    checks,
    site: generator ? GENERATORS[generator] : folder ? { serve: output } : undefined,
    pages: ['/'],
    otherPages: [],
  };
}
