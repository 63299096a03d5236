import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { objection, targetOf } from '../../../platform/confinement/addresses.ts';
import { connectBy, routeTo } from '../../../platform/confinement/network.ts';
import { seatbeltCommand } from '../../../platform/confinement/seatbelt.ts';
import { folder } from '../../support/files.ts';
import { processesWith } from '../../support/processes.ts';
import { confined, mock, PROBE } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

const files = { 'probe.cjs': PROBE };

describe('address rules', () => {
  const temporalAt = (address) => ({ name: 'the Temporal server', addresses: [address], port: 7233 });
  const around = { own: ['198.51.100.2', 'fe80::1%eth0'], services: [temporalAt('198.51.100.9')] };

  test.each([
    ...[
      '127.0.0.1',
      '127.9.9.9',
      '0.0.0.0',
      '::',
      '::1',
      '::ffff:127.0.0.1',
      '::ffff:7f00:1',
      '64:ff9b::7f00:1',
      '198.51.100.2',
      'fe80::1',
    ].map((address) => [address, 'this machine']),
    ...[
      '10.0.0.1',
      '172.17.0.1',
      '192.168.1.1',
      '100.64.0.1',
      '169.254.1.1',
      'fe80::2',
      'fd00::1',
      '224.0.0.1',
      '::ffff:10.0.0.1',
      '2002:a00:1::',
    ].map((address) => [address, 'not a public']),
    ['198.51.100.9', 'host of the Temporal'],
  ])('%s is refused unless granted', (address, why) => {
    expect(objection(address, 80, false, around)).toContain(why);
    expect(objection(address, 80, true, around)).toBeUndefined();
  });

  test.each(['93.184.215.14', '2606:4700::1', '203.0.113.5', '198.18.0.1'])('%s is outside', (address) =>
    expect(objection(address, 443, false, around)).toBeUndefined(),
  );

  test('no grant reaches Temporal, under any address of its machine', () => {
    expect(objection('198.51.100.9', 7233, true, around)).toContain('Temporal');
    const local = { ...around, services: [temporalAt('127.0.0.1')] };
    for (const address of ['::1', '0.0.0.0', '198.51.100.2'])
      expect(objection(address, 7233, true, local)).toContain('Temporal');
  });

  test.each([
    ['http://0x7f.1', '127.0.0.1', 80],
    ['https://LocalHost.', 'localhost', 443],
    ['postgres://[::1]:5432/db', '::1', 5432],
  ])('%s is %s:%i', (url, host, port) => expect(targetOf(url)).toEqual({ host, port }));

  test('offline, an outside host is refused even if granted', async () => {
    const target = targetOf('https://model.invalid');
    await expect(routeTo(target, 'https', { outside: true, endpoints: [target] })).rejects.toThrow('PAWL_OFFLINE');
  });
});

describe("the user's proxy", () => {
  const target = targetOf('https://198.51.100.7');

  test.each(['http://proxy.invalid:8080', 'proxy.invalid:8080'])(
    '%s is the route to the outside, after the rules',
    async (proxy) => {
      for (const name of ['PAWL_OFFLINE', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
      vi.stubEnv('https_proxy', proxy);
      const [open, closed] = [true, false].map((outside) => ({ outside, endpoints: [] }));
      expect((await routeTo(target, 'https', open)).upstream.href).toBe('http://proxy.invalid:8080/');
      await expect(routeTo(target, 'https', closed)).rejects.toThrow('has no network');
      await expect(routeTo(targetOf('https://10.0.0.1'), 'https', open)).rejects.toThrow('confinement.endpoints');
    },
  );

  test('gets its credentials from pawl', async () => {
    const { server, port } = await mock();
    server.on('connect', ({ url, headers }, socket) =>
      socket.end(`HTTP/1.1 200 OK\r\n\r\n${url} ${atob(headers['proxy-authorization'].slice(6))}`),
    );
    const socket = await connectBy({ upstream: new URL(`http://me:p%40ss@127.0.0.1:${port}`) }, target);
    expect(await text(socket)).toBe('198.51.100.7:443 me:p@ss');
  });
});

describe('steps', () => {
  test.each([
    ['build', {}, 'ECONNREFUSED,no proxy,no proxy'],
    ['build', { network: 'build' }, 'ECONNREFUSED,403,403'],
    ['setup', {}, 'ECONNREFUSED,403,403'],
    ['agent', {}, 'ECONNREFUSED,403,403'],
  ])('%s with %o cannot reach loopback', async (kind, config, results) => {
    vi.stubEnv('PAWL_OFFLINE', undefined);
    const server = await mock();
    expect(await confined({ config, files }).output(`node probe.cjs ${server.url}`, { kind })).toBe(results);
    expect(server.connections).toBe(0);
  });

  test('an endpoint works under its own URL, and opens no other port', async () => {
    const [ofStep, ofConfig, other] = [await mock(), await mock(), await mock()];
    const { output } = confined({ config: { endpoints: `http://localhost:${ofConfig.port}/v1` }, files });
    const urls = [ofStep.url, `http://localhost:${ofConfig.port}`, other.url];
    const results = await output(urls.map((url) => `node probe.cjs ${url}`).join(';'), { endpoints: [ofStep.url] });
    expect(results.split('\n')).toEqual(['200,200,200', '200,200,200', 'ECONNREFUSED,403,403']);
  });

  test("an agent reaches the model's URL that it is given, and no other variable's", async () => {
    const [model, other] = [await mock(), await mock()];
    const secrets = { OPENAI_BASE_URL: `${model.url}/v1`, OTHER_URL: other.url };
    const script = 'node probe.cjs $OPENAI_BASE_URL; node probe.cjs $OTHER_URL';
    const results = await confined({ files }).output(script, { kind: 'agent', secrets });
    expect(results.split('\n')).toEqual(['200,200,200', 'ECONNREFUSED,403,403']);
  });

  test('an endpoint that is Temporal, its UI or the store stays closed', async () => {
    const services = [await mock(), await mock(), await mock()];
    const [temporal, ui, store] = services.map(({ port }) => `localhost:${port}`);
    vi.stubEnv('TEMPORAL_ADDRESS', temporal);
    vi.stubEnv('TEMPORAL_UI_URL', `http://${ui}/namespaces`);
    vi.stubEnv('PAWL_STORE', 's3://bucket');
    vi.stubEnv('AWS_ENDPOINT_URL_S3', `http://${store}`);
    const endpoints = services.map(({ url }) => url);
    const results = await confined({ files }).output(endpoints.map((url) => `node probe.cjs ${url}`).join(';'), {
      endpoints,
    });
    expect(results).toMatch(/^(E\w+,403,403\n?){3}$/);
    expect(services.map(({ connections }) => connections)).toEqual([0, 0, 0]);
  });

  test("setup reaches the user's registry, however deep pawl's home lies", async () => {
    const registry = await mock((_request, response) =>
      response.end('{"name":"a","dist-tags":{"latest":"1.2.3"},"versions":{"1.2.3":{"version":"1.2.3"}}}'),
    );
    vi.stubEnv('npm_config_registry', registry.url);
    const { output } = confined({ pawlHome: join(folder(), 'deep'.repeat(30)) });
    expect(await output('npm view a version', { kind: 'setup' })).toBe('1.2.3');
  });
});

describe('servers', () => {
  test.each([true, false])('one answers on the host until it is disposed (enabled: %s)', async (enabled) => {
    const server =
      "require('http').createServer((request, response) => request.pipe(response)).listen(process.env.PORT, 'localhost')";
    const { confinement, step, root } = confined({ config: { enabled }, files: { 'server.cjs': server } });
    {
      await using site = await confinement.serve(step(`node ${root}/server.cjs`, { kind: 'server' }));
      const body = 'x'.repeat(3_000_000);
      const echoes = await Promise.all(
        [1, 2, 3].map(async () => (await fetch(site.origin, { method: 'POST', body })).text()),
      );
      expect(echoes.map(({ length }) => length)).toEqual(Array(3).fill(body.length));
    }
    expect(processesWith(`${root}/server.cjs`)).toEqual([]);
  });

  test.each(['localhost', '127.0.0.1'])('one that redirects to %s is visited under that name', async (host) => {
    const server = `const { PORT } = process.env;
      require('http').createServer((_, response) => response.writeHead(302, { location: 'http://${host}:' + PORT + '/en' }).end()).listen(PORT)`;
    const { confinement, step } = confined({ files: { 'server.cjs': server } });
    await using site = await confinement.serve(step('node server.cjs', { kind: 'server' }));
    expect(new URL(site.origin).hostname).toBe(host);
  });

  test.each([
    ['echo no such module >&2; exit 2', 120_000, /status 2 .*no such module/s],
    ['sleep 600', 300, /ran out of time/],
  ])('`%s` is unmeasurable', async (command, timeoutMs, message) => {
    const { confinement, step } = confined();
    const failure = { code: 'unmeasurable', message: expect.stringMatching(message) };
    await expect(confinement.serve(step(command, { kind: 'server', timeoutMs }))).rejects.toMatchObject(failure);
  });

  test("one cannot lead pawl to a socket of the host's", async () => {
    const path = join(folder(), 's');
    await using socket = createServer((client) => client.end('HTTP/1.1 200 OK\r\n\r\n'));
    await once(socket.listen(path), 'listening');
    const { confinement, step, root } = confined();
    const command = `ln -sf ${path} /run/pawl/sockets/server && echo linked >done; sleep 0.5`;
    await expect(confinement.serve(step(command, { kind: 'server' }))).rejects.toThrow('before it answered');
    expect(readFileSync(join(root, 'done'), 'utf8')).toBe('linked\n');
  });
});

test("the profile for macOS opens only the step's own files and ports", async () => {
  const [root, hidden] = ['/Users/me/pawl/checkout[1]', '/Users/me/pawl'];
  const own = [{ real: root, links: [] }];
  const access = { outside: true, endpoints: [targetOf('http://localhost:11434')] };
  const plan = {
    argv: ['true'],
    temp: `${hidden}/tmp/step`,
    read: own,
    write: own,
    hidden: [hidden],
    access,
    port: 4000,
  };
  const [, , command] = await seatbeltCommand(plan, { TMPDIR: `${hidden}/tmp/step/tmp`, KEY: 'planted' }, 5000);
  const subpaths = (rule) =>
    [
      ...command
        .split(`(${rule}\n`)[1]
        .split('(with message')[0]
        .matchAll(/subpath "(.*)"/g),
    ].map(([, path]) => path);

  expect([...command.matchAll(/network-outbound \(remote ip "(.*)"/g)].map(([, to]) => to)).toEqual([
    'localhost:5000',
    'localhost:11434',
    'localhost:4000',
  ]);
  expect(subpaths('deny file-read*')).toEqual(expect.arrayContaining(['/Users', hidden]));
  expect(subpaths('allow file-read*')).toEqual([root, plan.temp]);
  expect(subpaths('allow file-write*').filter((path) => !path.startsWith('/dev/'))).toEqual([root, plan.temp]);
  expect(command).not.toContain('planted');
});
