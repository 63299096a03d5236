import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { folder, writeFiles } from './files.ts';

export const BIN = join(PACKAGE_ROOT, 'cli', 'pawl.js');

/** Nothing of this machine's credentials or settings. */
export const cleanEnv = () => ({
  PATH: `${dirname(process.execPath)}:${process.env.PATH}:${join(PACKAGE_ROOT, 'node_modules', '.bin')}`,
  HOME: folder(),
  TMPDIR: process.env.TMPDIR,
  CHROME_PATH: process.env.CHROME_PATH,
  NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
  PAWL_OFFLINE: '1',
});

export function git(cwd, ...args) {
  const identity = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'protocol.file.allow=always',
  ];
  const env = { PATH: process.env.PATH, HOME: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(repo, files, message = 'Change') {
  git(writeFiles(repo, files), 'add', '--all');
  git(repo, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(repo, 'rev-parse', 'HEAD');
}

/** A git repository with these files on main, and `config` as its pawl.yaml. */
export function repository(files, config?) {
  const repo = folder();
  git(repo, 'init', '--initial-branch=main');
  commit(repo, { ...files, ...(config && { 'pawl.yaml': stringify(config) }) }, 'Start');
  return repo;
}

/** Resolves to what `check` gives, once it no longer throws. Benchmarks use this too, so it needs no test runner. */
export async function until(check) {
  for (const deadline = Date.now() + 300_000; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The real `pawl` command, with a state folder of its own. */
export function pawlAt(extraEnv = {}) {
  const env = { ...cleanEnv(), PAWL_HOME: folder(), ...extraEnv };
  const home = env.PAWL_HOME;
  const options = { env, extendEnv: false, reject: false, timeout: 600_000, killSignal: 'SIGKILL' };
  /** Resolves to `{ exitCode, stdout, stderr }`, and is also the running process. */
  const run = (args, more = {}) => execa(process.execPath, [BIN, ...args], { ...options, ...more });
  const server = () => JSON.parse(readFileSync(join(home, 'temporal', 'server.json'), 'utf8'));
  return {
    home,
    env,
    run,
    server,
    /** Runs a command with `--json`, checks its exit status, and resolves to what it printed. */
    async json(args, exitCode = 0) {
      const result = await run([...args, '--json']);
      assert.equal(result.exitCode, exitCode, `pawl ${args[0]} exited with ${result.exitCode}. ${result.stderr}`);
      return JSON.parse(result.stdout);
    },
    /** A file of the store, by key. */
    stored: (key) => readFileSync(join(home, 'store', key), 'utf8'),
    /** The `temporal` CLI, pointed at this pawl's server, which must be up. */
    temporal: (...args) =>
      execa(findTool('temporal'), [...args, '--address', server().address], { ...options, reject: true }),
    /** `pawl up`: commands then share its server and worker, which saves each of them seconds. */
    async up(args = ['up'], more = {}) {
      const child = run(args, { buffer: false, ...more });
      let output = '';
      await new Promise((resolve, reject) => {
        for (const stream of [child.stdout, child.stderr])
          stream.on('data', (chunk) => {
            output += chunk;
            if (output.includes('pawl is ready')) resolve(undefined);
          });
        child.then(() => reject(new Error(`pawl ${args[0]} ended: ${output}`)));
      });
      const stop = async (signal = 'SIGTERM') => {
        child.kill(signal);
        await child;
      };
      return { pid: child.pid, output: () => output, stop, [Symbol.asyncDispose]: () => stop() };
    },
  };
}
