import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf, follow, packagesAround, realPaths, statOf, within } from './paths.ts';

/** What the operating system installs. Every step reads it. */
export const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/nix/store', '/snap'];

const PROGRAM_FOLDER = /^(s?bin|shims|condabin)$/;

/** The parts of an installation that hold code. Tokens and data lie beside them: `credentials.toml`, `etc`, `var`. */
const CODE =
  /^(s?bin|shims|lib(32|64|exec)?|include|share|versions?|plugins|\w+env\.d|pyvenv\.cfg|installs|conda-meta|.+-conda-.+|Cellar|opt|Frameworks)$/;

/** What an installation needs beyond that, by a file that gives its kind away. */
const MORE_CODE: Record<string, string[]> = {
  'go.env': ['go.env', 'VERSION', 'pkg', 'src'],
  'conda-meta': ['ssl'],
  jmods: ['conf', 'jmods', 'release'],
  'bin/volta-shim': ['tools', 'tmp', 'log', 'cache', 'layout.v3', 'layout.v4'],
  'bin/mvn': ['boot', 'conf'],
};

/** Folders in a home where unrelated programs keep their files. */
const COMMONS = [
  '.local',
  '.local/share',
  '.local/state',
  '.config',
  '.cache',
  'Library',
  'Library/Application Support',
];

export const searchPath = () => (process.env.PATH ?? '').split(delimiter).filter((dir) => isAbsolute(dir));

/** Finds what must be readable for programs to run, and no more. No result holds a home or a `hidden` folder whole. */
export function createToolchains(hidden: string[]) {
  const home = homedir();
  const commons = realPaths([home, tmpdir(), '/tmp', '/opt', ...COMMONS.map((dir) => join(home, dir)), ...hidden]);
  const isCommon = (dir: string) => commons.some((common) => within(common, dir));
  const isSystem = (path: string) => SYSTEM.some((dir) => within(path, dir)) && !isPrivate(path);
  const isPrivate = (path: string) => commons.some((common) => common !== '/' && within(path, common));

  function installation(bin: string): string[] {
    const prefix = dirname(bin);
    if (!PROGRAM_FOLDER.test(basename(bin))) return [];
    if (isCommon(prefix)) return basename(prefix) === '.local' ? [join(prefix, 'lib')] : [];
    const names = entriesOf(prefix).map(({ name }) => name);
    const more = Object.entries(MORE_CODE).flatMap(([sign, parts]) => (existsSync(join(prefix, sign)) ? parts : []));
    return [...names.filter((name) => CODE.test(name)), ...more].map((name) => join(prefix, name));
  }

  /** A virtual environment, as uv and pipx make for each tool, links to a Python that is installed elsewhere. */
  function pythonEnvironment(bin: string): string[] {
    const python = join(bin, 'python');
    const real = existsSync(join(bin, '../pyvenv.cfg')) && follow(python)?.real;
    return real ? [python, ...installation(bin), ...installation(dirname(real))] : [];
  }

  /** A folder of the user's own work or downloads, as opposed to one that an installer made for a program. */
  const isPersonal = (dir: string) =>
    isCommon(dir) ||
    dirname(dir) === home ||
    existsSync(join(dir, '.git')) ||
    hidden.some((secret) => within(dir, secret));

  function program(path: string): string[] {
    const real = follow(path)?.real;
    const stats = statOf(path);
    if (!real || !stats?.isFile() || !(stats.mode & 0o111)) return [];
    if (isSystem(real)) return [path];
    const dir = dirname(real);
    const packages = packagesAround(real);
    if (packages) return [path, packages];
    return [path, ...(isPersonal(dir) ? [] : [dir]), ...installation(dir), ...pythonEnvironment(dir)];
  }

  function folderOnPath(dir: string): string[] {
    const real = follow(dir)?.real;
    if (!real || hidden.includes(real)) return [];
    const entries = entriesOf(real).map((entry) => ({ path: join(dir, entry.name), isLink: entry.isSymbolicLink() }));
    if (isCommon(real)) return entries.flatMap(({ path }) => program(path));
    const linked = entries.filter(({ isLink }) => isLink).flatMap(({ path }) => program(path));
    return [dir, ...linked, ...(isSystem(real) ? [] : [packagesAround(real) ?? real, ...installation(real)])];
  }

  return {
    /** Everything on PATH, and the Node that runs pawl. */
    onPath: () => [...new Set([...[...new Set(searchPath())].flatMap(folderOnPath), ...program(process.execPath)])],

    /** A program or script, with its own packages and installation but not the files beside it. */
    file(path: string) {
      const real = follow(path)?.real;
      if (!real || !statOf(real)?.isFile()) return [];
      const environments = [path, real].flatMap((each) => pythonEnvironment(dirname(each)));
      return [path, packagesAround(real) ?? real, ...installation(dirname(real)), ...environments];
    },
  };
}
