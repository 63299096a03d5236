import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useEmbeddedServer } from '../../workers/embedded.ts';
import { probeServer } from '../../workers/probe.ts';
import { connectionSettings } from '../../workers/settings.ts';
import { counter } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { pawlAt } from '../support/pawl.ts';
import { sparePort } from '../support/ports.ts';
import { certificates, terminator } from './terminator.ts';

const [NAME, KEY] = ['temporal.example.invalid', 'dummy-api-key'];
const [own, foreign] = [certificates(NAME), certificates(NAME)];
const text = (path) => readFileSync(path, 'utf8');
const savedOnWindows = (path) => join(folder({ pem: `\ufeff${text(path).replaceAll('\n', '\r\n')}` }), 'pem');

describe('behind mutual TLS and an API key', () => {
  const stack = new AsyncDisposableStack();
  let [front, env] = [];
  beforeAll(async () => {
    const host = pawlAt();
    const { address } = stack.use(await useEmbeddedServer(host.home));
    await host.temporal('operator', 'namespace', 'create', '--namespace', 'team');
    front = stack.use(await terminator(address, own, KEY));
    env = {
      TEMPORAL_ADDRESS: front.address,
      TEMPORAL_NAMESPACE: 'team',
      TEMPORAL_API_KEY: `${KEY}\n`,
      TEMPORAL_TLS_SERVER_NAME: NAME,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: savedOnWindows(own.authority.cert),
      TEMPORAL_TLS_CLIENT_CERT_DATA: text(own.client.cert),
      TEMPORAL_TLS_CLIENT_KEY_PATH: savedOnWindows(own.client.key),
      TEMPORAL_GRPC_META_X_TENANT_ID: 'seven',
    };
  });
  afterAll(() => stack.disposeAsync());

  test('a command and its worker finish a run in their namespace, past any proxy', async () => {
    const pawl = pawlAt({ ...env, https_proxy: `http://127.0.0.1:${await sparePort()}` });
    expect(await pawl.json(['baseline', '--repo', counter()])).toMatchObject({ outcome: 'measured' });
    const methods = front.calls.map((call) => call[':path'].split('/').at(-1));
    expect(methods).toEqual(expect.arrayContaining(['StartWorkflowExecution', 'RespondActivityTaskCompleted']));
    expect(new Set(front.calls.map((call) => `${call.peer} ${call['x-tenant-id']}`))).toEqual(
      new Set(['client seven']),
    );
    const polled = front.calls.find((call) => call[':path'].endsWith('PollActivityTaskQueue'));
    expect(polled['temporal-namespace']).toBe('team');
  });

  test.each([
    ['an unknown namespace', { TEMPORAL_NAMESPACE: 'other' }, /has no namespace "other". Check TEMPORAL_NAMESPACE/],
    ['a wrong key', { TEMPORAL_API_KEY: 'dummy-other' }, /refuses pawl's credentials \(Unknown key\)/],
    ['another name', { TEMPORAL_TLS_SERVER_NAME: 'other.invalid' }, /does not match certificate's altnames/],
    [
      'another authority',
      { TEMPORAL_TLS_SERVER_CA_CERT_PATH: foreign.authority.cert },
      /certificate.*Check TEMPORAL_ADDRESS and the TEMPORAL_TLS variables/,
    ],
    [
      'no client certificate',
      { TEMPORAL_TLS_CLIENT_CERT_DATA: '', TEMPORAL_TLS_CLIENT_KEY_PATH: '' },
      /Check TEMPORAL_ADDRESS and the TEMPORAL_TLS variables/,
    ],
    ['no TLS', { TEMPORAL_TLS: 'false' }, /whether it needs TLS/],
  ])('%s is named', async (_name, change, message) => {
    const { namespace, options } = connectionSettings({ ...env, ...change });
    await expect(probeServer(namespace, options)).rejects.toThrow(message);
  });
});

describe('the settings', () => {
  const settings = (env) => connectionSettings({ TEMPORAL_ADDRESS: 'box', ...env });

  test('turn TLS on with a key or a certificate, unless it is switched off', () => {
    expect(settings({ TEMPORAL_TLS: '', TEMPORAL_API_KEY: '', TEMPORAL_GRPC_META_A: '' })).toEqual({
      namespace: 'default',
      options: { address: 'box:7233', metadata: {}, tls: false },
    });
    const implying = [
      { TEMPORAL_TLS: 'True' },
      { TEMPORAL_API_KEY: KEY },
      { TEMPORAL_TLS_SERVER_CA_CERT_PATH: own.authority.cert },
    ];
    for (const env of implying) {
      expect(settings(env).options.tls).toBeTruthy();
      expect(settings({ ...env, TEMPORAL_TLS: '0' }).options.tls).toBe(false);
    }
  });

  test.each([
    [{ TEMPORAL_ADDRESS: 'https://me:dummy@box:7233' }, 'TEMPORAL_ADDRESS must be HOST or HOST:PORT'],
    [{ TEMPORAL_ADDRESS: 'box:70000' }, 'TEMPORAL_ADDRESS must be HOST or HOST:PORT'],
    [{ TEMPORAL_TLS: 'yes', TEMPORAL_API_KEY: KEY }, 'TEMPORAL_TLS is "yes". Give true or false.'],
    [{ TEMPORAL_API_KEY: 'dummy\nkey' }, 'TEMPORAL_API_KEY is sent as a header'],
    [{ TEMPORAL_API_KEY: KEY, TEMPORAL_GRPC_META_AUTHORIZATION: 'dummy' }, 'Unset one'],
    [{ TEMPORAL_GRPC_META_: 'dummy' }, 'names no header'],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '/no/such.pem' }, 'names /no/such.pem, which cannot be read (ENOENT)'],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: own.client.key }, 'Give a certificate as PEM'],
    [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'dummy' }, 'Give a private key without a passphrase as PEM'],
    [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'dummy', TEMPORAL_TLS_CLIENT_KEY_PATH: own.client.key }, 'Unset one'],
    [{ TEMPORAL_TLS_CLIENT_CERT_PATH: own.client.cert }, 'a certificate and its own key'],
    [{ TEMPORAL_TLS_CLIENT_CERT_PATH: own.client.cert, TEMPORAL_TLS_CLIENT_KEY_PATH: own.server.key }, 'its own key'],
    [{ TEMPORAL_TLS_DISABLE_HOST_VERIFICATION: 'true' }, 'Set TEMPORAL_TLS_SERVER_NAME'],
    [{ TEMPORAL_PROFILE: 'cloud' }, 'pawl reads no temporal.toml'],
  ])('refuse case %#, and repeat no secret', (env, message) => {
    expect(() => settings(env)).toThrow(message);
    expect(() => settings(env)).not.toThrow('dummy');
  });
});
