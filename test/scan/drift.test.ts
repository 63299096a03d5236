import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ScanConfig } from '../../config/scan.ts';
import { isGone } from '../../domain/proposals/proposal.ts';
import { folder } from '../support/files.ts';
import { commit, container, scanned } from './support.ts';

const TYPE = 'reconciliation';
const titles = (result) =>
  result
    .ofType(TYPE)
    .flatMap(({ details }) => details)
    .sort();
const SHOP = `name: shop
services:
  web:
    image: ghcr.io/acme/web:2@sha256:aa
    ports: ["8080:80", "7000-7001:7000-7001/udp"]
    depends_on: { migrate: { condition: service_completed_successfully } }
  db: { image: "docker.io/library/postgres:18", restart: always }
  migrate: { image: migrate }
  debug: { image: busybox, profiles: [debug] }`;
const PORTS = '0.0.0.0:8080->80/tcp, [::]:8080->80/tcp, 0.0.0.0:7000-7001->7000-7001/udp, 443/tcp';
const web = container('shop', 'web', 'acme/web:2', { Ports: PORTS });
const db = container('shop', 'db', 'postgres:18');
const shop = () => commit({ 'compose.yaml': SHOP });

describe('each shape of listing', () => {
  const Publishers = [
    [8080, 80, 'tcp'],
    [7000, 7000, 'udp'],
    [7001, 7001, 'udp'],
    [0, 443, 'tcp'],
  ].map(([PublishedPort, TargetPort, Protocol]) => ({ URL: '0.0.0.0', PublishedPort, TargetPort, Protocol }));
  const rows = (more) => [
    { Name: 'shop-web-1', Service: 'web', State: 'running', Publishers, ...more('acme/web:2') },
    { Name: 'shop-db-1', Service: 'db', State: 'running', Publishers: null, ...more('postgres:18') },
  ];
  test.each([
    ['docker ps', [web, db]],
    [
      'docker ps with a finished job',
      [web, db, container('shop', 'migrate', 'migrate', { State: 'exited', Status: 'Exited (0) 2 days ago' })],
    ],
    [
      'an array of compose 2.0, without images',
      JSON.stringify(
        rows(() => ({ Project: 'shop' })),
        null,
        2,
      ),
    ],
    ['lines of compose 2.21.0, without a project', rows((Image) => ({ Image }))],
    ['a project under another name', rows((Image) => ({ Image, Project: 'prod', Name: Image.replace(/\W/g, '') }))],
    [
      'a linked container, and one whose image is gone',
      [web, { ...db, Names: 'shop-web-1/db,shop-db-1', Image: '<no image>' }],
    ],
    [
      "podman's, with a pod's own container and a job that has stopped",
      [
        { Names: ['shop_web_1'], State: 'running', Ports: [{ host_port: 8080, container_port: 80, range: 1 }] },
        { Names: ['shop_db_1'], State: 'running', Ports: null, Labels: null },
        { Names: ['shop_migrate_1'], State: 'stopped', ExitCode: 0 },
        { Names: ['0a1b2c-infra'], State: 'running', IsInfra: true },
      ],
    ],
    ['a file from Windows', `\uFEFF${JSON.stringify(web)}\r\n\r\n${JSON.stringify(db)}\r\n`],
  ])('%s shows no drift, and its lack of a service does', async (_, listing) => {
    const dir = commit({ 'compose.yaml': `${SHOP}\n  cache: { image: redis }` });
    expect(titles(await scanned(dir, { observed: { 'nas.json': listing } }))).toEqual([
      'cache is declared, but does not run on nas',
    ]);
  });

  test.each([
    ['CONTAINER ID   IMAGE\n1234  redis', /line 1 is not JSON/],
    ['{"Names":"a","State":"fine"}', /unknown state/],
    [Buffer.alloc(500_001, '['), /limit of 500000 objects/],
    ['[{"Id":"1"}]', /entry 1 has no "Name"/],
    [Buffer.from('\uFEFF[]', 'utf16le'), /not UTF-8/],
  ])('listing %# is refused', async (listing, message) => {
    await expect(scanned(shop(), { observed: { 'nas.json': listing } })).rejects.toThrow(message);
  });
});

test('another image, another port, a crash and an extra; citations point into the stored snapshot', async () => {
  const rows = [
    { ...web, Image: 'acme/web:1', Ports: PORTS.replaceAll('8080', '8081') },
    { ...db, State: 'exited', Status: 'Exited (1) 1 hour ago' },
    { Names: 'miner', Image: 'miner', State: 'running', Command: 'run --password hunter2' },
    { Names: 'old', Image: 'old', State: 'exited' },
  ];
  const result = await scanned(shop(), { observed: { 'nas.json': rows } });
  expect(titles(result)).toEqual([
    'db is declared, but has stopped on nas',
    'miner runs on nas, but the repository does not declare it',
    'web is declared with ghcr.io/acme/web:2@sha256:aa, but runs with acme/web:1 on nas',
    'web is declared with port 8080:80, 7000-7001:7000-7001/udp, but runs with port 8081:80, 7000-7001:7000-7001/udp on nas',
  ]);
  expect(result.subjects(TYPE)).toEqual(['db', 'miner on nas', 'web']);
  const { path, line, quote } = result.ofType(TYPE)[0].citations.at(-1);
  expect(readFileSync(path, 'utf8').split('\n')[line - 1]).toBe(quote);
  expect(readFileSync(path, 'utf8')).not.toContain('hunter2');
});

test('a clean exit is no finished job for a server, or where everything has ended', async () => {
  const dir = commit({
    'compose.yaml':
      'name: a\nservices: { web: { image: x, ports: [80], restart: "no" }, db: { image: x }, seed: { image: x } }',
  });
  const ended = (name) => container('a', name, 'x', { State: 'exited', Status: 'Exited (0) 1 hour ago' });
  const driftOf = async (...rows) => (await scanned(dir, { observed: { 'nas.json': rows } })).ofType(TYPE);
  expect(await driftOf(ended('web'), container('a', 'db', 'x'), ended('seed'))).toMatchObject([{ subject: 'web' }]);
  expect(await driftOf(...['web', 'db', 'seed'].map(ended))).toMatchObject([{ subject: 'host nas', findings: 3 }]);
});

test('the containers of a compose file that does not parse are not called undeclared', async () => {
  const files = { 'compose.yaml': SHOP, 'wiki/compose.yaml': 'services: [' };
  const result = await scanned(files, { observed: { 'nas.json': [web, db, container('wiki', 'app', 'wiki')] } });
  expect([titles(result), result.unreadable.length]).toEqual([[], 1]);
});

test('uptime and order are no evidence', async () => {
  const dir = shop();
  const stray = container('other', 'x', 'x');
  const before = await scanned(dir, { observed: { 'nas.json': [web, stray] } });
  const after = await scanned(dir, {
    observed: { 'nas.json': [{ ...stray, Status: 'Up 9 days' }, web] },
    earlier: { decided: before.proposals },
  });
  expect([before.ofType(TYPE).length, after.proposals]).toEqual([2, []]);
});

describe('several hosts', () => {
  const stack = (name) => `services: { ${name}: { image: ${name} }, postgres: { image: "postgres:18" } }`;
  const lab = () => commit({ 'hosts/nas/wiki/compose.yaml': stack('wiki'), 'hosts/pi/dns/compose.yaml': stack('dns') });
  const running = (name) => [container(name, name, name), container(name, 'postgres', 'postgres:18')];

  test('a host that was not observed is not judged, whatever the file is named', async () => {
    expect(titles(await scanned(lab(), { observed: { 'ps.json': running('wiki').slice(0, 1) } }))).toEqual([
      'wiki/postgres is declared, but does not run on ps',
    ]);
  });

  test('a service on the wrong host is one finding', async () => {
    const [dns, postgres] = running('dns');
    const result = await scanned(lab(), { observed: { 'nas.json': [...running('wiki'), dns], 'pi.json': [postgres] } });
    expect(titles(result)).toEqual(['dns belongs on pi, but runs on nas']);
  });

  test.each([
    ['an empty', '', {}, /is empty/],
    ['a stale', running('wiki').slice(1), { now: Date.now() + 30 * 86_400_000 }, /dates from/],
    ["another host's", running('dns'), {}, /is it of pi/],
  ])('%s snapshot is one finding, and closes no proposal', async (_, listing, job, title) => {
    const dir = lab();
    const [earlier] = (await scanned(dir, { observed: { 'nas.json': running('wiki').slice(1) } })).ofType(TYPE);
    const result = await scanned(dir, { observed: { 'nas.json': listing }, ...job });
    expect(result.ofType(TYPE)).toMatchObject([{ subject: 'host nas', title: expect.stringMatching(title) }]);
    expect(isGone(earlier, result)).toBe(false);
  });
});

describe('asking a host', () => {
  afterEach(() => vi.unstubAllEnvs());

  /** Stand-ins for docker and ssh. This ssh runs the command here, as a remote shell would. */
  function standIns(docker) {
    const bin = folder({
      docker: `#!/bin/sh\nprintf '%s|' "$@" > "$0.args"\n${docker}`,
      ssh: '#!/bin/sh\necho "$1 $2 $3 $4" > "$0.args"\nexec sh -c "$5"',
    });
    vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
    return (name) => readFileSync(join(bin, `${name}.args`), 'utf8').trim();
  }

  test('over ssh', async () => {
    const argsOf = standIns(`echo '${JSON.stringify(web)}'`);
    const result = await scanned(shop(), { config: { hosts: { nas: { ssh: 'admin@nas.invalid' } } } });
    expect(titles(result)).toEqual(['db is declared, but does not run on nas']);
    expect([argsOf('ssh'), argsOf('docker')]).toEqual([
      '-o BatchMode=yes -- admin@nas.invalid',
      'ps|--all|--no-trunc|--format|{{json .}}|',
    ]);
  });

  test.each([
    ['refuses', 'echo "Cannot connect" >&2; exit 1', '30s', /Cannot connect/],
    ['hangs', 'exec sleep 60', '200ms', /nothing came/],
    [
      'has stopped them all',
      `for n in $(seq 0 99); do echo '{"Names":"s'$n'","State":"exited","Status":"Exited (137)"}'; done`,
      '30s',
      /do not run: host nas/,
    ],
  ])('100 services on a host that %s are one proposal', async (_, docker, timeout, title) => {
    standIns(docker);
    const stacks = Array.from({ length: 100 }, (_, n) => [
      `stacks/${n}/compose.yaml`,
      `services: { s${n}: { image: x } }`,
    ]);
    const hosts = { nas: { run: 'docker ps', stacks: 'stacks', timeout } };
    const result = await scanned(Object.fromEntries(stacks), { config: { hosts } });
    expect(result.ofType(TYPE)).toMatchObject([{ subject: 'host nas', title: expect.stringMatching(title) }]);
  });

  test.each([{ run: 'docker rm web' }, { run: 'docker ps; true' }, { run: './list.sh' }, { ssh: '-v' }])(
    '%j is no listing',
    (nas) => {
      expect(ScanConfig.safeParse({ hosts: { nas } }).success).toBe(false);
    },
  );
});
