import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import getPort, { portNumbers } from 'get-port';
import { openStore } from '../../activities/store/index.ts';
import { findTool } from '../../activities/tools.ts';

const HOST = '127.0.0.1';
const START_MS = 120_000;
const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
const KEYS = { AWS_ACCESS_KEY_ID: 'pawl-test', AWS_SECRET_ACCESS_KEY: 'not-a-real-secret-key' };

/** Below the ports that the kernel hands out, so that no connection takes one while the server is down. */
function freePort() {
  const from = 20_000 + Math.floor(Math.random() * 10_000);
  return getPort({ host: HOST, port: portNumbers(from, from + 100) });
}

/** A real SeaweedFS on loopback, without telemetry. `env` makes it pawl's store; `flags` replace those of `weed server`. */
export async function startSeaweed(flags: string[] = []) {
  const weed = findTool('weed');
  if (!weed) throw new Error('SeaweedFS is not installed. Run `npm run setup -- --tests`.');
  const dir = mkdtempSync(join(tmpdir(), 'weed-'));
  const ports = new Map<string, number>();
  for (const name of PORTS) ports.set(name, await freePort());
  const endpoint = `http://${HOST}:${ports.get('s3.port')}`;
  const env = { PAWL_STORE: 's3://pawl', PAWL_CREATE_BUCKET: '1', AWS_ENDPOINT_URL_S3: endpoint, ...KEYS };
  const args = [
    ...['-logtostderr', 'server', `-dir=${dir}`, `-ip=${HOST}`, `-ip.bind=${HOST}`, '-master.telemetry=false'],
    ...['-master.peers=none', '-master.volumeSizeLimitMB=1024', '-volume.max=0', '-volume.minFreeSpace=1MiB'],
    ...['-s3', '-s3.port.iceberg=0', `-s3.localSocket=${dir}/s3.sock`, `-filer.localSocket=${dir}/filer.sock`],
    ...[...ports].map(([name, port]) => `-${name}=${port}`),
    ...flags,
  ];
  const options = { cwd: dir, env: { HOME: dir, ...KEYS }, extendEnv: false, reject: false } as const;
  const spawn = () => execa(weed, args, { ...options, killSignal: 'SIGKILL' });
  let server = spawn();

  /** Version 4.18 refuses writes in its first 15 seconds, but only from when it has a volume: hence the second one. */
  async function takesWrites() {
    try {
      const store = await openStore(dir, { ...env, PAWL_STORE: 's3://probe' });
      for (const key of ['first', 'second']) await store.put(key, key);
      return true;
    } catch {
      return false;
    }
  }

  async function ready() {
    let log: string | undefined;
    server.then(({ stderr }) => {
      log = stderr;
    });
    for (const deadline = Date.now() + START_MS; log === undefined && Date.now() < deadline; await sleep(500))
      if (await takesWrites()) return;
    await kill();
    throw new Error(`SeaweedFS did not start: ${log?.slice(-2000)}`);
  }

  async function kill() {
    server.kill();
    await server;
  }

  await ready();
  return {
    env,
    /** SIGKILL. Its data stays, for `restart`. */
    kill,
    /** On the same ports and data. */
    async restart() {
      await kill();
      server = spawn();
      await ready();
    },
    async [Symbol.asyncDispose]() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
