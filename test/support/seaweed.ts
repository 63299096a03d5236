import { rmSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { openStore } from '../../platform/store/index.ts';
import { findTool } from '../../platform/tools.ts';
import { sparePort } from './ports.ts';

const HOST = '127.0.0.1';
const START_MS = 120_000;
const KEYS = { AWS_ACCESS_KEY_ID: 'pawl-test', AWS_SECRET_ACCESS_KEY: 'not-a-real-secret-key' };

/** The flags with which `weed server` runs beside others, and on a disk that is nearly full. */
export async function seaweedPlace() {
  const parts = await Promise.all(
    ['s3', 'master', 'volume', 'filer'].map(async (name) => ({
      name,
      http: await sparePort(),
      grpc: await sparePort(),
    })),
  );
  return {
    s3: parts[0]?.http,
    s3Grpc: parts[0]?.grpc,
    flags: [
      ...parts.flatMap(({ name, http, grpc }) => [`-${name}.port=${http}`, `-${name}.port.grpc=${grpc}`]),
      ...['-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock', '-volume.minFreeSpace=1MiB'],
    ],
    // No flag moves these sockets.
    [Symbol.dispose]() {
      for (const { name, grpc } of parts) rmSync(`/tmp/seaweedfs-${name}-grpc-${grpc}.sock`, { force: true });
    },
  };
}

/** A real SeaweedFS on loopback, without telemetry. `env` makes it pawl's store. */
export async function startSeaweed() {
  const weed = findTool('weed');
  if (!weed) throw new Error('SeaweedFS is not installed. Run `npm run setup -- --tests`.');
  await using stack = new AsyncDisposableStack();
  const { path: dir } = stack.use(await mkdtempDisposable(join(tmpdir(), 'weed-')));
  const { s3, flags } = stack.use(await seaweedPlace());
  const env = {
    PAWL_STORE: 's3://pawl',
    PAWL_CREATE_BUCKET: '1',
    AWS_ENDPOINT_URL_S3: `http://${HOST}:${s3}`,
    ...KEYS,
  };
  const args = [
    ...['-logtostderr', 'server', `-dir=${dir}`, `-ip=${HOST}`, `-ip.bind=${HOST}`, '-master.telemetry=false'],
    ...['-master.peers=none', '-master.volumeSizeLimitMB=64', '-volume.max=0', '-s3', '-s3.port.iceberg=0'],
    ...flags,
  ];
  const server = execa(weed, args, { cwd: dir, env: { HOME: dir, ...KEYS }, extendEnv: false, reject: false });
  async function kill() {
    server.kill('SIGKILL');
    await server;
  }
  stack.defer(kill);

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

  let hasEnded = false;
  server.then(() => (hasEnded = true));
  for (const deadline = Date.now() + START_MS; !(await takesWrites()); await sleep(500)) {
    if (!hasEnded && Date.now() < deadline) continue;
    await kill();
    throw new Error(`SeaweedFS did not start: ${(await server).stderr.slice(-2000)}`);
  }
  const resources = stack.move();
  return { env, kill, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
