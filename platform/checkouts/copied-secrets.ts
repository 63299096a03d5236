import { mkdtempDisposable, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, normalize } from 'node:path';
import { execa } from 'execa';
import { credentialsInBulk, inStringsOnly, type Secrets, secretsInSettings } from '../../domain/credentials.ts';
import { inBase64, literalsOf } from '../confinement/spellings.ts';
import { gitIn } from '../git/git.ts';
import type { RunContext } from '../runs/context.ts';

/** So much of the files in folders is taken for settings, the smallest files first. The rest is data. */
const MOST_SETTINGS_BYTES = 200_000;
const LARGEST_SETTINGS_FILE = 1e6;
const LARGEST_TEXT_FILE = 100e6;
/** Nothing shorter is masked. */
const SHORTEST = 6;
/** What other people's packages hold by chance: a short text, one word such as `password`, or a plain number. */
const COMMON = /^(?:.{0,7}|[a-zA-Z][a-z]{0,14}|\d{0,12})$/;
/** Where cargo, Go and uv unpack what they fetch. A `password123` in there is its authors', and builds need the file. */
const UNPACKED = ['registry', 'checkouts', '*@v[0-9]*', 'cpython-*'];

const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|s?css|less|html?|py|rb|php|go|rs|java|kt|cs|swift|[ch](?:pp|c)?)$/;
const NEVER_SETTINGS =
  /\.(?:mdx?|rst|map|lock|svg|d\.[cm]?ts)$|\/(?:LICEN[SC]E|README|package(?:-lock)?\.json|node_modules\/.*)$/;
const LIKELY_SETTINGS = /\benv\b|secret|credential|password|token|\.(?:pem|key)$|settings|config/i;
const MEDIA = /\.(?:png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm|mov|pdf|zip|gz|wasm|node|so|bin)$/i;

interface File {
  path: string;
  size: number;
}

/** As `tar -h` sees them. What cannot be read is for tar to report. */
async function filesAt(path: string, seen = new Set<string>()): Promise<File[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isDirectory()) return found?.isFile() ? [{ path, size: found.size }] : [];
  const real = await realpath(path);
  if (seen.has(real)) return [];
  seen.add(real);
  const names = (await readdir(path).catch(() => [])).filter((name) => name !== '.git');
  return (await Promise.all(names.map((name) => filesAt(join(path, name), seen)))).flat();
}

/** Of a binary file, such as a key store, the stretches that a terminal would show as text. */
function textOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le', 2);
  return bytes.includes(0) ? (bytes.toString('latin1').match(/[ -~]{8,}/g) ?? []).join('\n') : bytes.toString();
}

/** For grep. Among its arguments, every user could read them. */
async function patternFile(values: string[]) {
  const folder = await mkdtempDisposable(join(tmpdir(), 'pawl-'));
  const path = join(folder.path, 'patterns');
  await writeFile(path, values.join('\n'));
  return { ...folder, path };
}

async function filesMatching(values: string[], cwd: string, options: string[] = []): Promise<string[]> {
  if (values.length === 0) return [];
  await using patterns = await patternFile(values);
  const args = ['-rlF', '--null', ...options, '-f', patterns.path, '.'];
  const { stdout } = await execa('grep', args, { cwd, env: { LC_ALL: 'C' }, reject: false });
  return stdout.split('\0').slice(0, -1).map(normalize);
}

/**
 * The files below a folder that hold one of these credentials, as it is or as a program would write it down. With
 * `isForeign`, the folder is that of the downloads, where all counts as other people's packages.
 */
export async function filesHolding(credentials: string[], cwd: string, isForeign = false): Promise<string[]> {
  const values = credentials
    .flatMap((value) => value.split('\n'))
    .filter((value) => value.length >= SHORTEST && !value.startsWith('-----'));
  const spellings = values
    .filter((value) => !COMMON.test(value))
    .flatMap((value) => [...literalsOf(value), ...inBase64(Buffer.from(value))]);
  const common = isForeign ? [] : values.filter((value) => COMMON.test(value));
  const found = await Promise.all([
    filesMatching(spellings, cwd, isForeign ? UNPACKED.map((name) => `--exclude-dir=${name}`) : []),
    filesMatching(common, cwd, ['--exclude-dir=node_modules', '--exclude-dir=site-packages']),
  ]);
  return [...new Set(found.flat())];
}

/** Those of the values that the starting commit holds. git tries many patterns one by one, and grep all at once. */
async function committed(values: string[], { root, head }: RunContext['repository']): Promise<Set<string>> {
  const found = new Set<string>();
  if (values.length === 0) return found;
  await using patterns = await patternFile(values);
  const lines = gitIn(root).spawn(['grep', '-h', '-I', '--no-color', '-e', '', head], { buffer: false });
  const grep = execa('grep', ['-a', '-o', '-F', '-f', patterns.path], {
    env: { LC_ALL: 'C' },
    buffer: false,
    reject: false,
  });
  // Without the commit, as after a rewritten history, nothing counts as committed, and more is masked.
  const piped = lines.pipe(grep).catch(() => {});
  for await (const match of grep) found.add(match);
  await piped;
  // grep gives only the longest of those that overlap.
  const matches = [...found].join('\n');
  return new Set(values.filter((value) => matches.includes(value)));
}

/** What a step might print from the paths of `copy`, but for what every agent can read anyway. */
export async function findSecrets({ config, repository }: Pick<RunContext, 'config' | 'repository'>): Promise<Secrets> {
  const named = config.copy.map((path) => join(repository.project, path));
  const inProject = (path: string) => path.slice(repository.project.length);
  const rank = ({ path }: File) => (LIKELY_SETTINGS.test(inProject(path)) ? 0 : 1);
  const files = (await Promise.all(named.map((path) => filesAt(path))))
    .flat()
    .filter(({ path, size }) => size <= LARGEST_TEXT_FILE && !MEDIA.test(path))
    .sort((a, b) => rank(a) - rank(b) || a.size - b.size);

  const found: Secrets[] = [];
  let room = MOST_SETTINGS_BYTES;
  for (const file of files) {
    const text = textOf(await readFile(file.path).catch(() => Buffer.alloc(0)));
    const isNamed = named.includes(file.path);
    const isCode = CODE.test(file.path);
    const mayBeSettings = !NEVER_SETTINGS.test(inProject(file.path)) && (!isCode || rank(file) === 0);
    const isSettings = isNamed ? file.size <= LARGEST_SETTINGS_FILE : mayBeSettings && file.size <= room;
    if (isSettings && !isNamed) room -= file.size;
    const secrets = isSettings ? secretsInSettings(text) : { credentials: credentialsInBulk(text), settings: [] };
    found.push(isCode ? inStringsOnly(text, secrets) : secrets);
  }

  const all = (kind: keyof Secrets) => [...new Set(found.flatMap((each) => each[kind]))].filter(Boolean);
  const [credentials, settings] = [all('credentials'), all('settings')];
  const oneLine = [...credentials, ...settings].filter((value) => value.length >= SHORTEST && !value.includes('\n'));
  const inStart = await committed(oneLine, repository);
  const configured = JSON.stringify(config);
  const isPublic = (value: string) => inStart.has(value) || configured.includes(value);
  return {
    credentials: credentials.filter((value) => !isPublic(value)),
    // A credential that was committed stays out of reports, unless it is a plain word, such as `postgres`.
    settings: [
      ...settings.filter((value) => !isPublic(value)),
      ...credentials.filter((value) => isPublic(value) && /[^a-z]/i.test(value)),
    ],
  };
}
