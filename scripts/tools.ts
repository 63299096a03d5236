// Gets the programs that pawl needs: those that are installed, else from a package manager that is here, else from
// their makers. Only this script installs system packages; pawl itself never does.
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { findBrowser } from '../platform/browser/find.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { findTool } from '../platform/tools.ts';
import { workflowBundle } from '../workers/bundle.ts';
import { checksumBeside, checksumInBucket, download, verify } from '../workers/download.ts';
import { downloadTemporalCli } from '../workers/temporal-cli.ts';

const TOOLS = join(PACKAGE_ROOT, '.tools');
const BIN = join(TOOLS, 'bin');
const GITEA = '1.25.5';
const SEAWEEDFS = '4.18';
const COMPOSE = '5.5.1';
const GO_ARCH = process.arch === 'x64' ? 'amd64' : process.arch;
const run = execa({ stdout: 'ignore', stderr: 'inherit', stdin: 'inherit' });

/** One way to get a program. It throws if it cannot. */
type Source = () => Promise<unknown>;

function manager(...names: string[]): string {
  const found = findTool(...names);
  if (!found) throw new Error(`no ${names[0]}`);
  return found;
}

const conda =
  (name: string, program: string): Source =>
  async () => {
    const prefix = join(TOOLS, name);
    await run(manager('micromamba', 'mamba', 'conda'), [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      name,
    ]);
    await mkdir(BIN, { recursive: true });
    await rm(join(BIN, program), { force: true });
    await symlink(join(prefix, 'bin', program), join(BIN, program));
  };

const debian =
  (name: string): Source =>
  async () => {
    const apt = ['env', 'DEBIAN_FRONTEND=noninteractive', manager('apt-get'), '-qq'];
    const [program = '', ...args] =
      process.getuid?.() === 0 ? apt : [manager('sudo'), ...(process.stdin.isTTY ? [] : ['-n']), ...apt];
    await run(program, [...args, 'update']);
    // Ubuntu has no such package of Chromium, only a pointer to a snap; an exact name does not follow it.
    await run(program, [...args, 'install', '-y', '--no-install-recommends', `^${name}$`]);
  };

const homebrew =
  (...args: string[]): Source =>
  async () =>
    run(manager('brew'), ['install', ...args]);

async function downloadChrome() {
  const { Browser, detectBrowserPlatform, getDownloadUrl, install, resolveBuildId } = await import(
    '@puppeteer/browsers'
  );
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error('no download for this platform');
  const buildId = await resolveBuildId(Browser.CHROME, platform, 'stable');
  const chrome = { browser: Browser.CHROME, buildId, cacheDir: join(TOOLS, 'browsers') };
  const url = getDownloadUrl(Browser.CHROME, platform, buildId).href;
  const archive = await install({ ...chrome, unpack: false });
  try {
    verify(url, await readFile(archive), await checksumInBucket(url));
    // It finds the archive in its cache.
    await install(chrome);
  } finally {
    await rm(archive, { force: true });
  }
}

async function downloadProgram(name: string, url: string) {
  const bytes = await download(url, await checksumBeside(url, 'sha256'));
  await mkdir(BIN, { recursive: true });
  await writeFile(join(BIN, name), bytes, { mode: 0o755 });
}

async function downloadGitea() {
  const build = `gitea-${GITEA}-${process.platform === 'darwin' ? 'darwin-10.12' : 'linux'}-${GO_ARCH}`;
  await downloadProgram('gitea', `https://dl.gitea.com/gitea/${GITEA}/${build}`);
}

async function downloadSeaweed() {
  const release = `https://github.com/seaweedfs/seaweedfs/releases/download/${SEAWEEDFS}`;
  const url = `${release}/${process.platform}_${GO_ARCH}.tar.gz`;
  const input = await download(url, await checksumBeside(url, 'md5'));
  await mkdir(BIN, { recursive: true });
  await execa('tar', ['-xzf', '-', '-C', BIN, 'weed'], { input });
}

async function downloadCompose() {
  const release = `https://github.com/docker/compose/releases/download/v${COMPOSE}`;
  const build = `docker-compose-${process.platform}-${process.arch === 'x64' ? 'x86_64' : 'aarch64'}`;
  await downloadProgram('docker-compose', `${release}/${build}`);
}

async function ensure(name: string, find: () => string | undefined, sources: Source[]) {
  const isThere = () => Promise.try(find).catch(() => undefined);
  if (await isThere()) return;
  console.log(`Installing ${name}…`);
  const failures: string[] = [];
  for (const source of sources) {
    await source().catch((error) => failures.push(error.shortMessage ?? error.message));
    if (await isThere()) return;
  }
  console.error(`${name} could not be installed (${failures.join('; ')}). Install it, then run this again.`);
  process.exit(1);
}

await ensure('the Temporal CLI', () => findTool('temporal'), [
  conda('temporalio-cli', 'temporal'),
  homebrew('temporal'),
  () => downloadTemporalCli(BIN),
]);
await ensure('Chromium', findBrowser, [debian('chromium'), homebrew('--cask', 'google-chrome'), downloadChrome]);
if (process.platform === 'linux')
  await ensure('bubblewrap', () => findTool('bwrap'), [
    conda('bubblewrap', 'bwrap'),
    debian('bubblewrap'),
    homebrew('bubblewrap'),
  ]);
if (process.argv.includes('--tests')) {
  await ensure('Gitea', () => findTool('gitea'), [conda('gitea', 'gitea'), homebrew('gitea'), downloadGitea]);
  await ensure('SeaweedFS', () => findTool('weed'), [
    conda('seaweedfs', 'weed'),
    homebrew('seaweedfs'),
    downloadSeaweed,
  ]);
  await ensure('Docker Compose', () => findTool('docker-compose'), [
    conda('docker-compose', 'docker-compose'),
    homebrew('docker-compose'),
    downloadCompose,
  ]);
  await ensure('hyperfine', () => findTool('hyperfine'), [
    conda('hyperfine', 'hyperfine'),
    debian('hyperfine'),
    homebrew('hyperfine'),
  ]);
  await ensure('Go', () => findTool('go'), [conda('go-nocgo', 'go'), debian('golang-go'), homebrew('go')]);
  await ensure('pytest-benchmark', () => findTool('pytest-benchmark'), [
    conda('pytest-benchmark', 'pytest-benchmark'),
    debian('python3-pytest-benchmark'),
  ]);
}
await workflowBundle();
