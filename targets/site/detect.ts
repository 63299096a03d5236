import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../platform/git/repository.ts';
import { readNodeProject } from '../../platform/node-project.ts';
import type { Detected } from '../../platform/plugins/target.ts';

type Serving = { serve: string } | { start: string };

/** By the dependency that gives each away. A framework comes before the bundler that it is built on. */
const GENERATORS: Record<string, Serving> = {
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

const quoted = JSON.stringify;

/** `others` are further pages that the user may want measured. */
function measuring(serving: Serving, pages: string[], others: string[] = []): Pick<Detected, 'fitness' | 'summary'> {
  const shown = others.slice(0, 5).map((page) => quoted(page));
  const lines = [
    '  lighthouse:',
    ...Object.entries(serving).map(([key, value]) => `    ${key}: ${quoted(value)}`),
    shown.length > 0 && `    # Each page adds to the time that a verdict takes. Also here: ${shown.join(', ')}`,
    `    pages: ${quoted(pages)}`,
    '    device: mobile # or desktop',
  ];
  return { fitness: lines.filter(Boolean).join('\n'), summary: { ...serving, pages: pages.join(', ') } };
}

export async function detectSite(repository: Repository, { pages = ['/'] }): Promise<Detected | undefined> {
  const { project } = repository;
  const { install, build, checks, packages, hasPackages } = readNodeProject(repository);
  const generator = Object.entries(GENERATORS).find(([name]) => packages.includes(name))?.[1];
  const folder = SITE_FOLDERS.find((name) => existsSync(join(project, name, 'index.html')));
  if (build && generator) return { setup: install, build, checks, ...measuring(generator, pages) };
  if (!folder) return undefined;
  // A page at the top, with no generator, is a site that is served as it is committed.
  if (build && folder !== '.') {
    const serve = folder === 'src' || folder === 'public' ? 'dist' : folder;
    return { setup: install, build, checks, ...measuring({ serve }, pages) };
  }
  const loadsPackages = readFileSync(join(project, folder, 'index.html'), 'utf8').includes('node_modules/');
  const found = globSync('*.html', { cwd: join(project, folder) }).filter((page) => page !== 'index.html');
  const others = found.sort().map((page) => `/${page}`);
  const setup = checks.length > 0 || (hasPackages && loadsPackages) ? install : undefined;
  return { setup, checks, ...measuring({ serve: folder }, pages, others) };
}
