import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from '../../platform/files.ts';

export const SITES = {
  'sb-admin-2': { spec: 'startbootstrap-sb-admin-2@4.1.4', folder: '.', page: '/index.html' },
  'admin-lte': { spec: 'admin-lte@2.3.11', folder: '.', page: '/index2.html' },
  'landing-page': { spec: 'startbootstrap-landing-page@6.0.6', folder: 'dist', page: '/' },
  grayscale: { spec: 'startbootstrap-grayscale@7.0.6', folder: 'dist', page: '/' },
  agency: { spec: 'startbootstrap-agency@7.0.12', folder: 'dist', page: '/' },
  todomvc: { spec: 'todomvc@0.1.1', folder: 'examples/react', page: '/index.html' },
};

export type SiteName = keyof typeof SITES;

export const isSiteName = (name: string): name is SiteName => Object.hasOwn(SITES, name);

/** A fresh copy of a real site from npm, in a temp folder that the caller removes. */
export async function realSite(name: SiteName) {
  const { spec, folder, page } = SITES[name];
  const cache = join(PACKAGE_ROOT, '.cache', 'sites');
  if (!existsSync(join(cache, name))) {
    await mkdir(cache, { recursive: true });
    const cwd = await mkdtemp(join(cache, 'download-'));
    const { stdout: tarball } = await execa('npm', ['pack', '--silent', spec], { cwd });
    await execa('tar', ['xzf', tarball, '--strip-components=1'], { cwd });
    await rm(join(cwd, tarball));
    await rename(cwd, join(cache, name));
  }
  const dir = await mkdtemp(join(tmpdir(), `${name}-`));
  await cp(join(cache, name, folder), dir, { recursive: true });
  return { dir, page };
}
