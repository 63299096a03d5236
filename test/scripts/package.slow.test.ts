import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { findBrowser } from '../../platform/browser/find.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { counter, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { cleanEnv, commit, git } from '../support/pawl.ts';

const LONGEST_MS = 900_000;
const DEMO_CONFIG = 'examples/site/pawl.yaml';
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

const source = folder();
beforeAll(() => {
  for (const name of readdirSync(PACKAGE_ROOT).filter((name) => !NOT_SOURCE.includes(name)))
    cpSync(join(PACKAGE_ROOT, name), join(source, name), { recursive: true });
  // The fewest samples that the rule allows: this is about the package, and each costs seconds.
  const config = parse(readFileSync(join(source, DEMO_CONFIG), 'utf8'));
  config.fitness.samples = { baseline: 1, confirm: 5, total: 4 };
  writeFiles(source, { [DEMO_CONFIG]: stringify(config) });
  git(source, 'init', '--initial-branch=main');
  commit(source, {});
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(source, 'node_modules'));
});

async function install(spec) {
  const project = folder({ 'package.json': '{ "type": "module" }' });
  await npm(project, 'install', spec);
  const installed = join(project, 'node_modules', 'pawl');
  expect(existsSync(join(installed, 'dist', 'workflow-bundle.js'))).toBe(true);
  expect(existsSync(join(installed, 'cli', 'main.ts'))).toBe(false);

  const tools = ['temporal', 'bwrap'].flatMap((name) => findTool(name) ?? []).map(dirname);
  const env = {
    ...cleanEnv(),
    PATH: [...hostPath, ...tools].join(delimiter),
    CHROME_PATH: findBrowser(),
    PAWL_HOME: folder(),
  };
  const pawl = (...args) =>
    execa(join(project, 'node_modules', '.bin', 'pawl'), args, {
      cwd: project,
      env,
      extendEnv: false,
      timeout: LONGEST_MS,
      killSignal: 'SIGKILL',
    });
  return { project, env, json: async (...args) => JSON.parse((await pawl(...args, '--json')).stdout) };
}

test('the tarball gives a working pawl, with a typed client', { timeout: 3 * LONGEST_MS }, async () => {
  const tarballs = folder();
  const { stdout } = await npm(source, 'pack', '--pack-destination', tarballs);
  const { project, env, json } = await install(join(tarballs, stdout.split('\n').at(-1)));
  const record = await json('demo', '--iterations', '1');
  expect(record.candidates).toMatchObject([{ agent: 'recipes', comparison: { samples: expect.any(Number) } }]);
  expect(readFileSync(join(env.PAWL_HOME, 'store', 'runs', record.id, 'report.html'), 'utf8')).toContain(record.id);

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

test('an install from a git URL gives a working pawl', { timeout: 2 * LONGEST_MS }, async () => {
  const { json } = await install(`git+${pathToFileURL(source)}`);
  expect(verdicts(await json('evolve', '--repo', counter([set(50)]), '--iterations', '1'))).toEqual(['kept improved']);
});
