import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../platform/browser/find.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { allowForLoad } from '../support/busy.ts';
import { counter, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { cleanEnv, commit, git } from '../support/pawl.ts';

const LONGEST_MS = 900_000;
/** Large, and of no use to a build. npm would install them only to pack the package. */
const HEAVY_TOOLS = ['@anthropic-ai/claude-code', '@openai/codex', '@biomejs/biome', 'knip', 'vitest'];
const NOT_SOURCE = ['node_modules', '.git', '.tools', '.cache', 'dist'];

/** Without the checkout's programs, so that `node` is the host's own. */
const hostPath = process.env.PATH.split(delimiter).filter((dir) => !dir.includes('node_modules'));

/** npm keeps this machine's settings, since it must reach the registry. */
const npm = (cwd, ...args) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], {
    cwd,
    env: { PATH: hostPath.join(delimiter) },
    timeout: LONGEST_MS,
  });

/** A repository of this checkout's files. */
function copyOfSource() {
  const source = folder();
  for (const name of readdirSync(PACKAGE_ROOT).filter((name) => !NOT_SOURCE.includes(name)))
    cpSync(join(PACKAGE_ROOT, name), join(source, name), { recursive: true });
  const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  for (const name of HEAVY_TOOLS) delete manifest.devDependencies[name];
  allowForLoad(join(source, 'examples/site/pawl.yaml'));
  git(source, 'init', '--initial-branch=main');
  commit(source, { 'package.json': JSON.stringify(manifest) });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(source, 'node_modules'));
  return source;
}

const source = copyOfSource();
const project = folder({ 'package.json': '{ "type": "module" }' });
const installed = join(project, 'node_modules', 'pawl');
const tools = ['temporal', 'bwrap'].flatMap((name) => findTool(name) ?? []).map(dirname);
const env = {
  ...cleanEnv(),
  PATH: [...hostPath, ...tools].join(delimiter),
  CHROME_PATH: findBrowser(),
  PAWL_HOME: folder(),
};

async function pawl(...args) {
  const options = { cwd: project, env, extendEnv: false, timeout: LONGEST_MS, killSignal: 'SIGKILL' };
  return JSON.parse((await execa(join(project, 'node_modules', '.bin', 'pawl'), [...args, '--json'], options)).stdout);
}

beforeAll(() => npm(project, 'install', `git+${pathToFileURL(source)}`), LONGEST_MS);

test('an install from a git URL is built, and has the very files of the tarball', async () => {
  expect(existsSync(join(installed, 'dist', 'workflow-bundle.js'))).toBe(true);
  expect(existsSync(join(installed, 'cli', 'main.ts'))).toBe(false);

  const cwd = folder();
  const { stdout } = await npm(source, 'pack', '--pack-destination', cwd);
  await execa('tar', ['xzf', stdout.split('\n').at(-1)], { cwd });
  // The two bundles differ, since each names the folders that it was built from.
  expect(statSync(join(cwd, 'package', 'dist', 'workflow-bundle.js')).size).toBeGreaterThan(100_000);
  const args = ['-rq', '-x', 'node_modules', '-x', 'workflow-bundle.js', 'package', installed];
  expect(await execa('diff', args, { cwd, reject: false })).toMatchObject({ exitCode: 0, stdout: '' });
});

test('its demo keeps a candidate that Lighthouse measured, and an approval makes the branch', {
  timeout: LONGEST_MS,
}, async () => {
  const { id, repo, outcome, candidates, bestCommit, total } = await pawl('demo', '--iterations', '1');
  expect(candidates).toMatchObject([{ agent: 'recipes', verdict: 'kept', behaviour: { verdict: 'passed' } }]);
  expect(outcome).toBe('improved');
  const bytes = total.metrics.find(({ metric }) => metric === 'bytes');
  expect(bytes.after).toBeLessThan(bytes.before);
  expect(readFileSync(join(env.PAWL_HOME, 'store', 'runs', id, 'report.html'), 'utf8')).toContain(id);

  await pawl('approve', id, '--apply');
  expect(git(repo, 'rev-parse', `pawl/${id}`)).toBe(bestCommit);
});

test('it evolves a benchmark, and has a typed client', async () => {
  const record = await pawl('evolve', '--repo', counter([set(50)]), '--iterations', '1');
  expect(verdicts(record)).toEqual(['kept improved']);

  writeFiles(project, {
    'use.ts': `import { connect, PawlError } from 'pawl';
      await using pawl = await connect();
      // @ts-expect-error
      await pawl.start('evolve', { repo: '.', iterations: 'many' }).catch((error) => console.log(error instanceof PawlError));
      console.log((await pawl.runs())[0]?.id.toString());`,
  });
  const tsc = join(PACKAGE_ROOT, 'node_modules', '.bin', 'tsc');
  await execa(tsc, ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'esnext', 'use.ts'], { cwd: project });
  const used = await execa(process.execPath, ['use.ts'], { cwd: project, env, extendEnv: false });
  expect(used.stdout).toBe(`true\n${record.id}`);
});
