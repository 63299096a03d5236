import { copyFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { blocksOf } from '../docs/pages.ts';
import { folder, writeFiles } from '../support/files.ts';
import { BIN, cleanEnv } from '../support/pawl.ts';
import { sparePort } from '../support/ports.ts';
import { seaweedPlace } from '../support/seaweed.ts';

/** What `docker-compose config` makes of the file, in a folder with `files`. `asDocumented` writes the docs' `.env`. */
export async function composeConfig({ files = {}, env = {}, asDocumented = false } = {}) {
  const cwd = folder(files);
  const run = execa({ cwd, env: { ...cleanEnv(), ...env }, extendEnv: false });
  copyFileSync(join(PACKAGE_ROOT, 'docker-compose.yml'), join(cwd, 'docker-compose.yml'));
  if (asDocumented) await run('sh', ['-c', blocksOf('sh', ['docs/reference/deploy.md'])[0].text]);
  const { stdout } = await run(findTool('docker-compose'), ['config', '--format', 'json']);
  return JSON.parse(stdout.replaceAll('$$', () => '$'));
}

/**
 * Runs services as plain processes, with the commands and variables of the config. Each gets new folders for its
 * volumes, and free ports on loopback for its names and ports. `temporal` is the address that stands in for that service.
 */
export async function plainProcesses({ services }, temporal) {
  const stack = new AsyncDisposableStack();
  const bin = writeFiles(folder(), { pawl: `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n` });
  const path = [bin, ...['temporal', 'weed'].map((name) => dirname(findTool(name))), cleanEnv().PATH].join(':');
  const [store, inbox, locks] = [stack.use(await seaweedPlace()), await sparePort(), folder()];

  async function start(name) {
    const { entrypoint, command, environment, healthcheck } = services[name];
    const [data, metrics] = [folder(), await sparePort()];
    const places = { 'temporal:7233': temporal, 'store:': '127.0.0.1:', '0.0.0.0': '127.0.0.1', '/data': data };
    Object.assign(places, { 8333: store.s3, 7295: inbox, 9464: metrics });
    const here = (text) =>
      text.replace(/temporal:7233|store:|0\.0\.0\.0|\/data|\b(8333|7295|9464)\b/g, (at) => places[at]);
    const variables = Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, here(value)]));
    // The image sets these two.
    const env = { ...cleanEnv(), PATH: path, PAWL_HOME: data, PAWL_LOCKS: locks, ...variables };
    const exec = ([program, ...args]) =>
      execa(program, args, { cwd: data, env, extendEnv: false, all: true, reject: false });
    const child = exec([...(entrypoint ?? ['pawl']), ...command.map(here), ...(name === 'store' ? store.flags : [])]);
    let output = '';
    child.all.on('data', (chunk) => (output += chunk));
    stack.defer(async () => {
      child.kill('SIGKILL');
      await child;
    });
    const probe = healthcheck?.test.slice(1).map(here);
    return { child, exec, variables, metrics, probe, output: () => output };
  }

  return { start, inbox, storeGrpc: store.s3Grpc, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
