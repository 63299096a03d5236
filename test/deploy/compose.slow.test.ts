import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:http2';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { QUEUES, SEARCH_ATTRIBUTES } from '../../domain/queues.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { useEmbeddedServer } from '../../workers/embedded.ts';
import { read } from '../docs/pages.ts';
import { counter, set, verdicts } from '../support/counter.ts';
import { scrape, total } from '../support/metrics.ts';
import { git, pawlAt, until } from '../support/pawl.ts';
import { composeConfig, plainProcesses } from './compose.ts';

const files = { '.env.agent': 'MODEL_KEY=dummy-model-key\n', '.env.pawl': 'GITHUB_TOKEN=dummy-forge-token\n' };
const config = await composeConfig({ files, env: { TEMPORAL_NAMESPACE: 'team' }, asDocumented: true });
const bare = await composeConfig();
const { services } = config;
const [WORKERS, JOBS] = [
  ['agent', 'measure', 'pawl'],
  ['namespace', 'schema'],
];
const those = (has) =>
  Object.keys(services)
    .filter((name) => has(services[name], name))
    .sort();
const holding = (secret) => those(({ environment }) => Object.values(environment).includes(secret));

describe('docker-compose.yml', () => {
  test('pins every image, and publishes on loopback only', () => {
    const images = [
      ...Object.values(services).flatMap(({ image }) => image ?? []),
      /^FROM (\S+)/m.exec(read('Dockerfile'))[1],
    ];
    for (const image of images) expect(image).toMatch(/:\d+\.\d+/);
    expect(those(({ build }) => build)).toEqual(WORKERS);
    const ports = Object.values(services).flatMap(({ ports = [] }) => ports);
    expect(new Set(ports.map(({ host_ip }) => host_ip))).toEqual(new Set(['127.0.0.1']));
    expect(those(({ ports }) => ports)).toEqual(['pawl', 'store', 'temporal', 'ui']);
  });

  test('checks the health of all that stays, and keeps data in named volumes', () => {
    expect(those(({ healthcheck, restart }) => !(healthcheck && restart === 'unless-stopped'))).toEqual(JOBS);
    const mounts = (type) => those(({ volumes = [] }) => volumes.some((mount) => mount.type === type && mount.source));
    expect(mounts('volume')).toEqual([...WORKERS, 'postgres', 'store']);
    expect(mounts('bind')).toEqual(['pawl']);
    const repos = services.pawl.volumes.find(({ type }) => type === 'bind');
    expect(repos).toMatchObject({ source: expect.stringMatching(/\/code$/), target: repos.source });
  });

  test('gives no service a privilege, and workers only what bubblewrap needs', () => {
    for (const service of Object.values(services)) {
      expect(service).toMatchObject({ init: true, cap_drop: ['ALL'] });
      expect(service.security_opt).toContain('no-new-privileges=true');
      for (const key of ['privileged', 'cap_add', 'pid', 'ipc', 'network_mode', 'devices'])
        expect(service).not.toHaveProperty(key);
    }
    expect(those(({ security_opt }) => security_opt.length > 1)).toEqual(WORKERS);
    const loosened = ['seccomp=./deploy/seccomp.json', 'apparmor=unconfined', 'systempaths=unconfined'];
    for (const name of WORKERS)
      expect(services[name]).toMatchObject({
        user: 'node',
        read_only: true,
        security_opt: [expect.any(String), ...loosened],
      });
    expect(read('Dockerfile').match(/^USER .*/gm)).toEqual(['USER node']);
    const refused = JSON.parse(read('deploy/seccomp.json')).syscalls.flatMap(({ names }) => names);
    expect(refused).toEqual(expect.arrayContaining(['bpf', 'keyctl', 'io_uring_setup', 'userfaultfd', 'setns']));
  });

  test('keeps the database and the UI from the workers, and each secret from those that do not need it', () => {
    const beside = (name) =>
      those(({ networks }) => Object.keys(networks).some((net) => net in services[name].networks));
    expect(beside('postgres')).toEqual(['postgres', 'schema', 'temporal']);
    expect(beside('ui')).toEqual(['temporal', 'ui']);
    expect(config.networks.database.internal).toBe(true);
    expect(holding(services.postgres.environment.POSTGRES_PASSWORD)).toEqual(['postgres', 'schema', 'temporal']);
    expect(holding(services.store.environment.AWS_SECRET_ACCESS_KEY)).toEqual([...WORKERS, 'store']);
    expect([holding('dummy-model-key'), holding('dummy-forge-token')]).toEqual([['agent'], ['pawl']]);
  });

  test('has no default password, and the store does not start without one', async () => {
    const variables = Object.values(bare.services).flatMap(({ environment }) => Object.entries(environment));
    const passwords = variables.filter(([name]) => /PASSWORD|PWD|SECRET/.test(name)).map(([, value]) => value);
    expect(new Set(passwords)).toEqual(new Set(['']));
    await using host = await plainProcesses(bare);
    expect(await (await host.start('store')).child).toMatchObject({
      failed: true,
      all: expect.stringContaining('Set PAWL_STORE_PASSWORD in .env'),
    });
  });

  test('builds from all of the source, and from no secret', () => {
    const [first, ...rules] = read('.dockerignore').match(/^[^#\n].*/gm);
    const allowed = rules.filter((rule) => rule.startsWith('!')).map((rule) => rule.slice(1));
    expect(first).toBe('*');
    expect(allowed).toEqual(expect.arrayContaining(JSON.parse(read('tsconfig.json')).include));
    expect(allowed.filter((path) => path.startsWith('.') || !existsSync(join(PACKAGE_ROOT, path)))).toEqual([]);
  });
});

/** An agent's command that prints the proxy's answer for each of these addresses, and the keys that it was given. */
const knock = (addresses) => `node -e '
  const ask = (path) => new Promise((done) => require("http")
    .request(process.env.http_proxy, { method: "CONNECT", path })
    .on("connect", ({ statusCode }, socket) => done(statusCode, socket.destroy())).end());
  const keys = Object.keys(process.env).filter((name) => /KEY|TOKEN|TEMPORAL/.test(name));
  Promise.all(${JSON.stringify(addresses)}.map(ask)).then((answers) => console.log(...answers, ...keys))'`;

const statusOf = (url, host) =>
  new Promise((resolve, reject) =>
    get(url, { headers: { host } }, (response) => resolve(response.resume().statusCode)).on('error', reject),
  );

/** Whether a port speaks gRPC to a client that has no certificate. */
const answersGrpc = (port) =>
  new Promise((resolve, reject) => {
    const session = connect(`http://127.0.0.1:${port}`);
    const settle = (answer) => () => {
      resolve(answer);
      session.destroy();
    };
    session.on('remoteSettings', settle(true)).on('close', settle(false));
    session.on('error', (error) => (error.code === 'ECONNREFUSED' ? reject(error) : resolve(false)));
  });

test('its services, as plain processes, take a run to an applied branch', async () => {
  const server = pawlAt();
  await using temporal = await useEmbeddedServer(server.home);
  await using host = await plainProcesses(config, temporal.address);
  const store = await host.start('store');
  for (const start of ['first', 'second']) {
    const { exitCode, all } = await (await host.start('namespace')).child;
    expect(exitCode, `The ${start} start: ${all}`).toBe(0);
  }
  const { stdout: attributes } = await server.temporal('operator', 'search-attribute', 'list', '--namespace', 'team');
  for (const name of Object.values(SEARCH_ATTRIBUTES)) expect(attributes).toContain(name);
  await until(async () => expect((await fetch(store.probe.at(-1))).status).toBe(200));

  const workers = await Promise.all(['pawl', 'agent', 'agent', 'measure'].map(host.start));
  for (const { output, exec, probe } of workers) {
    await until(() => expect(output()).toContain('pawl is ready'));
    expect(await exec(probe)).toMatchObject({ exitCode: 0, all: '' });
  }
  const [main] = workers;
  const storeAddress = new URL(main.variables.AWS_ENDPOINT_URL_S3).host;
  expect((await fetch(`http://${storeAddress}/pawl`)).status).toBe(403);
  expect(await answersGrpc(host.storeGrpc)).toBe(false);

  const repo = counter([`${set(50)}; ${knock([temporal.address, storeAddress])}`, set(80)], {
    agents: { scripted: { kind: 'command', run: './agent.sh', env: ['MODEL_KEY'] } },
  });
  const pawl = async (...args) => {
    const { exitCode, stdout, all } = await main.exec(['pawl', ...args]);
    expect(exitCode, all).toBe(0);
    return stdout;
  };
  const record = JSON.parse(await pawl('evolve', '--repo', repo, '--iterations', '2', '--id', 'night', '--json'));
  expect(verdicts(record)).toEqual(['kept improved', 'discarded regression']);
  expect(record.candidates[0].change.summary).toBe('403 403 MODEL_KEY');

  const inbox = new URL(/http:\S+/.exec(await pawl('inbox'))[0]);
  expect(main.output()).not.toContain(inbox.pathname);
  // A published port arrives at another address than 127.0.0.1.
  if (process.platform === 'linux') inbox.hostname = '127.0.0.2';
  expect(await statusOf(inbox, `127.0.0.1:${host.inbox}`)).toBe(200);
  expect(await statusOf(inbox, `pawl:${host.inbox}`)).toBe(403);
  await pawl('approve', 'night', '--apply');
  expect(git(repo, 'show', 'pawl/night:src/value')).toBe('50');

  const samples = await Promise.all(workers.map(({ metrics }) => scrape(metrics)));
  const worked = (...some) =>
    Object.values(QUEUES).filter((queue) => total(some.flat(), 'pawl_steps_total', { queue }));
  expect([worked(samples[0]), worked(samples[1], samples[2]), worked(samples[3])]).toEqual([
    [QUEUES.main],
    [QUEUES.agent],
    [QUEUES.measure],
  ]);
  for (const { child } of workers) child.kill('SIGTERM');
  for (const { child } of workers) expect((await child).exitCode).toBe(0);
});
