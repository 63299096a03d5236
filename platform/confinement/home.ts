import { copyFile, cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { stringify } from 'ini';
import { unlessMissing } from '../files.ts';
import { entriesOf, statOf } from './paths.ts';

/** Where tools keep what `setup` fetches and an offline build needs again. */
const DOWNLOADS = {
  COREPACK_HOME: 'corepack',
  YARN_GLOBAL_FOLDER: 'yarn',
  CARGO_HOME: 'cargo',
  GOMODCACHE: 'go',
  PUPPETEER_CACHE_DIR: 'puppeteer',
  PLAYWRIGHT_BROWSERS_PATH: 'playwright',
  UV_PYTHON_INSTALL_DIR: 'python',
};

export const downloadVariables = (dir: string) =>
  Object.fromEntries(Object.entries(DOWNLOADS).map(([name, folder]) => [name, join(dir, folder)]));

/**
 * Left alone, pnpm puts its store in the checkout, which is another mount than the home, and fetches the version of
 * itself that `packageManager` names in every step. Up to version 10 it reads `rc`, and from 11 `config.yaml`.
 */
const PNPM = {
  rc: 'store-dir=~/.pnpm-store\nmanage-package-manager-versions=false\n',
  'config.yaml': 'storeDir: ~/.pnpm-store\nmanagePackageManagerVersions: false\npmOnFail: ignore\n',
};

/** Makes a step's home, with the settings that git and package managers would have found in the user's. */
export async function furnishHome(home: string, npm: Record<string, string>) {
  const pnpm = join(home, process.platform === 'darwin' ? 'Library/Preferences/pnpm' : '.config/pnpm');
  await mkdir(pnpm, { recursive: true });
  await Promise.all([
    writeFile(join(home, '.npmrc'), stringify({ ...npm, 'update-notifier': false })),
    writeFile(join(home, '.gitconfig'), stringify({ user: { name: 'pawl', email: 'pawl@localhost' } })),
    unlessMissing(copyFile(join(homedir(), '.tool-versions'), join(home, '.tool-versions'))),
    ...Object.entries(PNPM).map(([name, content]) => writeFile(join(pnpm, name), content)),
  ]);
}

const usersCorepack = ({ COREPACK_HOME, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env) =>
  COREPACK_HOME ?? join(XDG_CACHE_HOME, 'node/corepack');

const below = (dir: string) => entriesOf(dir).map(({ name }) => join(dir, name));

/** The folders of the package managers that the user's corepack has fetched: `v1/pnpm/10.0.0`. */
export const corepackVersions = () => below(join(usersCorepack(), 'v1')).flatMap(below);

/** Gives corepack the user's versions and default, in a folder where it can add others. */
export async function seedCorepack(downloads: string) {
  const [from, to] = [usersCorepack(), join(downloads, DOWNLOADS.COREPACK_HOME)];
  // Once a step has had the folder, nothing is written through the links that it may have left there.
  if (!statOf(from) || below(downloads).includes(to)) return;
  for (const version of corepackVersions()) {
    const link = join(to, relative(from, version));
    await mkdir(dirname(link), { recursive: true });
    await symlink(version, link);
  }
  await unlessMissing(cp(join(from, 'lastKnownGood.json'), join(to, 'lastKnownGood.json')));
}
