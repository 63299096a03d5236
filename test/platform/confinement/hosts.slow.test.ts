import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { callAgent } from '../../../agents/index.ts';
import { ConfigFile } from '../../../config/schema.ts';
import { folder } from '../../support/files.ts';
import { confined, GET, internet, mock, PUBLIC } from './support.ts';

const [MODEL, MIRROR, STRANGER] = PUBLIC;
const files = { 'get.cjs': GET };
const get = (...urls) => `node get.cjs ${urls.join(' ')}`;
const grantOf = (url) => `confinement: { endpoints: ["${url}"] }`;

let net = { asked: [], env: {} };
beforeEach(async () => {
  net = await internet();
  for (const [name, value] of Object.entries(net.env)) vi.stubEnv(name, value);
});
afterEach(() => vi.unstubAllEnvs());

describe('an agent', () => {
  test('reaches its model, and neither a registry nor another host', async () => {
    vi.stubEnv('npm_config_registry', MIRROR);
    const result = await confined({ files }).run(get(...PUBLIC), { kind: 'agent', endpoints: [`${MODEL}/v1`] });
    expect([result.stdout, net.asked]).toEqual(['200\n403\n403\n', [MODEL]]);
    expect(result.stderr).toContain(`198.51.100.13:80: an agent reaches only its model`);
    expect(result.stderr).toContain(grantOf(STRANGER));
  });

  test.each([{ endpoints: STRANGER }, { network: 'agent' }])('reaches more with %j', async (config) =>
    expect(await confined({ config, files }).output(get(STRANGER), { kind: 'agent' })).toBe('200'),
  );

  async function call(agent) {
    const { confinement, checkout } = confined({ files });
    const run = { config: ConfigFile.parse({ agents: { it: agent } }), confinement, scratch: folder() };
    return callAgent('it', { run, role: 'builder', prompt: 'Do it.', checkout });
  }
  const quietly = (url) => `cat get.cjs | node - ${url} >/dev/null`;

  test('that fails or changes nothing after a refusal is told of it, and is not retired for that', async () => {
    const said = expect.stringContaining(grantOf(STRANGER));
    expect((await call({ kind: 'command', run: quietly(STRANGER) })).reason).toEqual({
      code: 'agent-error',
      message: said,
    });
    const idle = await call({ kind: 'command', run: `${quietly(STRANGER)}; echo "error: 403 Refused by pawl"` });
    expect(idle.ifEmpty.reason).toEqual({ code: 'empty', message: said });
  });

  test.each([{ kind: 'command', run: quietly(MODEL) }, { kind: 'codex' }, { kind: 'claude' }])(
    'of the kind $kind, which PAWL_OFFLINE keeps from its model, is unavailable for that',
    async (agent) => {
      vi.stubEnv('PAWL_OFFLINE', '1');
      const { reason } = await call({ ...agent, model: 'mock', baseUrl: MODEL });
      expect(reason).toEqual({
        code: 'agent-unavailable',
        message: expect.stringContaining(':80: PAWL_OFFLINE is set'),
      });
      expect(net.asked).toEqual([]);
    },
  );
});

describe('setup', () => {
  test('is held to the hosts that an earlier one reached, registries included', async () => {
    const registry = await mock();
    vi.stubEnv('npm_config_registry', registry.url);
    const { run } = confined({ files });
    const { reached: hosts } = await run(get(MIRROR), { kind: 'setup' });
    const result = await run(get(MIRROR, STRANGER, registry.url), { kind: 'setup', hosts });
    expect([result.stdout, net.asked, registry.connections]).toEqual(['200\n403\n403\n', [MIRROR, MIRROR], 0]);
    expect(result.stderr).toContain(grantOf(STRANGER));
  });

  test('reaches a registry on this machine, if the earlier one did', async () => {
    const registry = await mock();
    vi.stubEnv('npm_config_registry', registry.url);
    const { run } = confined();
    const command = `node -e 'fetch("${registry.url}").then(({ status }) => console.log("%s", status))'`;
    const { reached: hosts } = await run(command, { kind: 'setup' });
    expect((await run(command, { kind: 'setup', hosts })).stdout).toBe('200\n');
  });

  test('says that PAWL_OFFLINE refused it, although its program does not', async () => {
    vi.stubEnv('PAWL_OFFLINE', '1');
    const { stderr } = await confined({ files }).run(get(MIRROR), { kind: 'setup' });
    expect(stderr).toContain('198.51.100.12:80: PAWL_OFFLINE is set');
  });
});

test('a build that fails for want of a name is told how to get the host', async () => {
  const { stderr } = await confined().run('echo "Error: getaddrinfo EAI_AGAIN fonts.example.test"; exit 1');
  expect(stderr).toContain(grantOf('https://fonts.example.test'));
});
