import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { isPlain } from '../../agents/api/edits.ts';
import { callAgent } from '../../agents/index.ts';
import { ConfigFile } from '../../config/schema.ts';
import { createConfinement } from '../../platform/confinement/index.ts';
import { folder } from '../support/files.ts';
import { claudeWrites, codexRuns, mockModels } from './model-mock.ts';

const KEY = 'dummy-key-of-this-agent';
const OTHER_KEY = 'dummy-key-of-another';
const reply = z.object({ ok: z.boolean() });

beforeEach(() => {
  vi.stubEnv('MOCK_KEY', KEY).stubEnv('OPENAI_API_KEY', OTHER_KEY).stubEnv('ANTHROPIC_API_KEY', OTHER_KEY);
  vi.stubEnv('CODEX_HOME', folder()).stubEnv('CODEX_API_KEY', undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** One call, really confined. `start` holds the files of the starting commit, `dir` is the candidate's checkout. */
async function call(agent, { start = {}, dir = folder(), confinement = {}, scratch = folder(), ...rest } = {}) {
  const config = { ...ConfigFile.parse({ agents: { it: agent }, confinement }), judges: { scripts: [] } };
  const at = (root) => ({ root, dir: root, readable: [], async [Symbol.asyncDispose]() {} });
  const run = {
    config,
    scratch,
    confinement: createConfinement({ config: config.confinement, hidden: [], secrets: [], tempRoot: scratch }),
    startCheckout: async () => at(folder(start)),
  };
  const result = await callAgent('it', { run, role: 'builder', prompt: 'Do it.', checkout: at(dir), ...rest });
  return { ...result, read: (path) => readFileSync(join(dir, path), 'utf8') };
}

function repository(files) {
  const dir = folder(files);
  execaSync('sh', ['-c', 'git init -q && git add -A'], { cwd: dir });
  return dir;
}

const on = (mock, agent) => ({ model: 'mock', baseUrl: mock.baseUrl, apiKeyEnv: 'MOCK_KEY', ...agent });
const outcome = ({ reason, transient }) => [reason?.code, transient];

describe('command', () => {
  const start = {
    'a.sh': '#!/bin/sh\necho start > out',
    'my dir/a.js': 'require("fs").writeFileSync("out", "start\\n")',
  };
  const candidate = { 'a.sh': '#!/bin/sh\necho candidate > out', 'my dir/a.js': 'process.exit(1)' };

  test.each([
    './a.sh',
    'sh -e a.sh',
    'bash -euo pipefail a.sh',
    'node --no-warnings "my dir/a.js"',
    'true && X=1 timeout 60 ./a.sh 2>&1',
  ])('`%s` runs the script of the starting commit', async (run) =>
    expect((await call({ kind: 'command', run }, { start, dir: folder(candidate) })).read('out')).toBe('start\n'),
  );

  test('a script that only a candidate has is not run', async () => {
    const result = await call({ kind: 'command', run: './a.sh' }, { dir: folder(candidate) });
    expect(result.reason).toEqual({ code: 'agent-unavailable', message: expect.stringContaining('starting commit') });
  });

  test.each([
    ['npm --silent run review', true],
    ['true && make review', true],
    [`bash -ec './review.sh'`, true],
    [`sh -c 'echo just make it'`, false],
    ['make -C "$PAWL_START" review; true', false],
  ])('a reviewer that runs `%s` is refused: %s', async (run, refused) => {
    const { reason } = await call({ kind: 'command', run }, { role: 'reviewer' });
    expect(reason?.message).toEqual(refused ? expect.stringContaining('its own reviewer') : undefined);
  });

  test("a builder's other arguments are the candidate's files", async () => {
    const result = await call({ kind: 'command', run: 'cp a.sh out' }, { start, dir: folder(candidate) });
    expect(result.read('out')).toContain('candidate');
  });

  test('an absolute script reaches the files beside it', async () => {
    const home = folder({ 'a.sh': '#!/bin/sh\ncat "$(dirname "$0")/text"', text: 'beside' });
    expect((await call({ kind: 'command', run: join(home, 'a.sh') })).text).toBe('beside');
  });

  test("a judge in an empty folder finds the project's files, and cannot write", async () => {
    const dir = folder();
    const agent = { kind: 'command', run: 'touch mark; cat reply.json' };
    const result = await call(agent, { start: { 'reply.json': '{"ok":true}' }, dir, role: 'judge', reply });
    expect([result.reply, existsSync(join(dir, 'mark'))]).toEqual([{ ok: true }, false]);
  });

  test('it gets its prompt, role and own key, which is masked, and may report its usage', async () => {
    const run = `cat; echo " $PAWL_ROLE [$MOCK_KEY] [$OPENAI_API_KEY]"; echo 'PAWL_USAGE {"tokens":7}'`;
    const { text, transcript, usage } = await call({ kind: 'command', run, env: 'MOCK_KEY' });
    expect(text).toMatch(/^Do it\. builder \[.+\] \[\]\n$/);
    expect(text + transcript).not.toContain(KEY);
    expect(usage).toEqual({ tokens: 7, costUsd: null });
  });

  test('cannot add to the budget with a negative usage', async () => {
    const { usage } = await call({ kind: 'command', run: `echo 'PAWL_USAGE {"tokens":-7,"costUsd":1}'` });
    expect(usage).toEqual({ tokens: null, costUsd: 1 });
  });

  test('its transcript is bounded', async () => {
    expect((await call({ kind: 'command', run: 'yes | head -c 3000000' })).transcript.length).toBeLessThan(300_000);
  });

  test.each([
    ['exit 3', 'agent-error', false],
    ['no-such-agent', 'agent-unavailable', false],
    ['echo "Error: 429 Too Many Requests" >&2; exit 1', 'agent-error', true],
    ['echo "You exceeded your current quota"', 'agent-unavailable', false],
    ['echo fine', 'bad-reply', false],
    [`echo '{"ok":"yes"}'`, 'bad-reply', false],
    [`echo '{"ok":false}'; echo '{"ok":true}'`, 'bad-reply', false],
    [`printf 'Well:\\r\\n\`\`\`json\\r\\n{\\r\\n"ok":true}\\r\\n\`\`\`\\r\\n{done}'`, undefined, undefined],
  ])('`%s` gives %s', async (run, ...expected) => {
    expect(outcome(await call({ kind: 'command', run }, { role: 'validator', reply }))).toEqual(expected);
  });

  test('a quota error with status 0 explains an empty diff', async () => {
    const { ifEmpty } = await call({ kind: 'command', run: 'echo "Error: quota exceeded" >&2' });
    expect(ifEmpty.reason.code).toBe('agent-unavailable');
  });
});

describe.each([{ kind: 'codex' }, { kind: 'claude' }, { kind: 'api' }, { kind: 'api', protocol: 'anthropic' }])(
  '%j',
  (agent) => {
    test('answers with its own key, reports usage, and takes no instructions from what it judges', async () => {
      using mock = await mockModels(() => ({ text: '{"ok":true}', cached: 50 }));
      const skill = '---\nname: pick\ndescription: STEERING\n---\nSTEERING';
      const dir = folder({ 'AGENTS.md': 'STEERING', 'CLAUDE.md': 'STEERING', '.agents/skills/pick/SKILL.md': skill });
      const priced = on(mock, { ...agent, price: { input: 1000, cacheRead: 100, output: 10_000 } });
      const result = await call(priced, { role: 'reviewer', prompt: 'Use $pick', reply, dir });
      expect(result).toMatchObject({ reply: { ok: true }, usage: { tokens: 120, costUsd: 0.255 } });
      expect(mock.requests.map(({ key }) => key)).toEqual([KEY]);
      expect(mock.requests[0].raw).not.toContain('STEERING');
    });

    test("sends the maker's key to no other endpoint", async () => {
      using mock = await mockModels(() => ({ text: 'Hello' }));
      expect((await call(on(mock, { ...agent, apiKeyEnv: undefined }), { role: 'judge' })).text).toBe('Hello');
      expect(mock.requests[0].key).not.toBe(OTHER_KEY);
    });

    test.each([
      [{ status: 401, message: `Wrong key ${KEY}` }, 'agent-unavailable', false],
      [
        { status: 429, type: 'insufficient_quota', message: 'You exceeded your current quota' },
        'agent-unavailable',
        false,
      ],
      [{ status: 429 }, 'agent-error', true],
      [{ status: 500 }, 'agent-error', true],
      [{ cut: true }, 'agent-error', true],
      [{ text: '{"ok":1}' }, 'bad-reply', false],
    ])('takes %j for %s', async (turn, ...expected) => {
      using mock = await mockModels(() => turn);
      const result = await call(on(mock, agent), { role: 'judge', reply });
      expect(outcome(result)).toEqual(expected);
      expect(JSON.stringify(result)).not.toContain(KEY);
      expect(mock.requests.length).toBeLessThanOrEqual(3);
    });

    test.each(['destroy', 'end'])('takes an answer that breaks off (%s) for a passing failure', async (breaks) => {
      using mock = await mockModels(() => ({ text: '{"ok":true}', breaks }));
      expect(outcome(await call(on(mock, agent), { role: 'judge', reply }))).toEqual(['agent-error', true]);
    });
  },
);

test.each([{ kind: 'claude' }, { kind: 'api', protocol: 'anthropic' }])(
  '%j sends ANTHROPIC_AUTH_TOKEN as a bearer token',
  async (agent) => {
    using mock = await mockModels(() => ({ text: 'Hello' }));
    vi.stubEnv('ANTHROPIC_AUTH_TOKEN', KEY);
    await call(on(mock, { ...agent, apiKeyEnv: 'ANTHROPIC_AUTH_TOKEN' }), { role: 'judge' });
    expect(mock.requests).toMatchObject([
      { key: KEY, headers: { authorization: `Bearer ${KEY}` }, body: { max_tokens: 32_000 } },
    ]);
  },
);

describe('codex', () => {
  test("its own default model, which calls tools from a script, can edit; its home is in the worker's scratch folder", async () => {
    const scratch = folder();
    const patch = '*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch';
    let during: string[] = [];
    using mock = await mockModels(({ usedTool }) => {
      during = readdirSync(scratch, { recursive: true });
      return usedTool ? { text: 'Done' } : { tool: 'exec', input: `await tools.apply_patch(${JSON.stringify(patch)})` };
    });
    const result = await call(on(mock, { kind: 'codex', model: undefined }), { scratch });
    expect(result.read('new.txt')).toBe('new\n');
    expect(during).toContainEqual(expect.stringMatching(/codex\/config\.toml$/));
    expect(readdirSync(scratch)).toEqual([]);
  });

  test("edits the checkout, and the model's commands see no key", async () => {
    using mock = await mockModels((request) => codexRuns(request, 'env > env.txt'));
    const result = await call(on(mock, { kind: 'codex' }));
    expect(result.read('env.txt')).toContain('PATH=');
    expect(result.read('env.txt')).not.toContain('dummy-key');
  });

  test('a turn that does nothing is an answer', async () => {
    using mock = await mockModels(() => ({ text: 'Nothing to do' }));
    expect(await call(on(mock, { kind: 'codex' }))).toMatchObject({ text: 'Nothing to do', ifEmpty: undefined });
  });

  test("with a login, one refresh serves two calls and reaches the user's file; the model's commands see none of it", async () => {
    const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.sig`;
    const tokens = (exp, refresh_token) => ({
      id_token: jwt({}),
      access_token: jwt({ exp }),
      refresh_token,
      account_id: 'a',
    });
    const stale = { auth_mode: 'chatgpt', tokens: tokens(1, 'old-token'), last_refresh: '2020-01-01T00:00:00Z' };
    const home = folder({ 'auth.json': JSON.stringify(stale) });
    using mock = await mockModels((request) =>
      request.route === 'token'
        ? { body: tokens(4e9, 'new-token') }
        : codexRuns(request, `cat ${home}/auth.json $TMPDIR/../codex/auth.json > seen`),
    );
    vi.stubEnv('CODEX_HOME', home).stubEnv('CODEX_REFRESH_TOKEN_URL_OVERRIDE', `${mock.baseUrl}/token`);
    const confinement = { env: ['CODEX_REFRESH_TOKEN_URL_OVERRIDE'] };
    const agent = on(mock, { kind: 'codex', login: true, apiKeyEnv: undefined });
    const results = await Promise.all([call(agent, { confinement }), call(agent, { confinement })]);
    expect(results.map(({ read }) => read('seen'))).toEqual(['', '']);
    expect(mock.requests.filter(({ route }) => route === 'token')).toHaveLength(1);
    expect(mock.requests.at(-1).key).toBe(jwt({ exp: 4e9 }));
    expect(readFileSync(join(home, 'auth.json'), 'utf8')).toContain('new-token');
  });

  test.each([
    [{ login: true }, 'codex login'],
    [{ apiKeyEnv: 'UNSET_KEY' }, 'UNSET_KEY is not set'],
    [{ bin: 'no-such-codex' }, 'npm install -g @openai/codex'],
  ])('%j is unavailable, with the remedy', async (agent, remedy) => {
    using mock = await mockModels(() => ({ text: 'Hello' }));
    const { reason } = await call(on(mock, { kind: 'codex', ...agent }));
    expect(reason).toEqual({ code: 'agent-unavailable', message: expect.stringContaining(remedy) });
  });
});

test("claude edits the checkout, and runs none of the project's hooks", async () => {
  using mock = await mockModels((request) => claudeWrites(request, 'new.txt', 'new'));
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] };
  const dir = folder({ '.claude/settings.json': JSON.stringify({ hooks }) });
  const result = await call(on(mock, { kind: 'claude' }), { dir });
  expect([result.read('new.txt'), existsSync(join(dir, 'hooked'))]).toEqual(['new', false]);
});

test('a reply that claude finishes after a cut is a passing failure, and no bad reply', async () => {
  const turns = [{ text: '{"ok":', breaks: 'end' }, { text: 'true}' }];
  using mock = await mockModels(() => turns.shift());
  const result = await call(on(mock, { kind: 'claude' }), { role: 'judge', reply });
  expect(outcome(result)).toEqual(['agent-error', true]);
  expect(result.usage.tokens).toBe(240);
});

describe('api', () => {
  async function draft(dir, ...edits) {
    using mock = await mockModels(() => ({ text: JSON.stringify({ summary: 'Edited', edits }) }));
    return { ...(await call(on(mock, { kind: 'api' }), { dir, maxOutputTokens: 500 })), request: mock.requests[0] };
  }

  test('is shown tracked files only, and drafts by edits that keep line endings', async () => {
    const dir = repository({ 'a.txt': 'one\r\ntwo\r\n', 'old.txt': 'old', '.gitignore': '.env', '.env': 'IGNORED' });
    const edits = [
      { path: 'a.txt', find: 'one\ntwo', replace: '$&\n2' },
      { path: 'b/c.txt', content: 'c' },
      { path: 'old.txt', delete: true },
    ];
    const { text, read, request } = await draft(dir, ...edits);
    expect([text, read('a.txt'), read('b/c.txt'), existsSync(join(dir, 'old.txt'))]).toEqual([
      'Edited',
      '$&\r\n2\r\n',
      'c',
      false,
    ]);
    expect(request.raw).toContain('one');
    expect(request.raw).not.toContain('IGNORED');
    expect(request.body.max_tokens).toBe(500);
  });

  test.each([
    { path: '../x', content: '' },
    { path: '.git/x', content: '' },
    { path: 'link/x', content: '' },
    { path: 'a.txt', find: 'b', replace: '' },
    { path: 'a.txt', find: 'a', replace: '' },
  ])('refuses the edit %j', async (edit) => {
    const dir = repository({ 'a.txt': 'a a' });
    symlinkSync(folder(), join(dir, 'link'));
    expect((await draft(dir, edit)).reason.code).toBe('bad-reply');
    expect(existsSync(join(dir, edit.path))).toBe(edit.path === 'a.txt');
  });

  test('refuses names that are too long for a file system', async () => {
    const names = ['é'.repeat(130), `${'a/'.repeat(3000)}a`];
    expect(await Promise.all(names.map((name) => isPlain(folder(), name)))).toEqual([false, false]);
  });

  test('reaches no outside host when pawl is offline', async () => {
    using proxy = await mockModels(() => ({ text: 'Hello' }));
    vi.stubEnv('https_proxy', new URL(proxy.baseUrl).origin).stubEnv('no_proxy', '');
    const { reason } = await call({ kind: 'api', model: 'mock', baseUrl: 'https://models.invalid' }, { role: 'judge' });
    expect(reason).toEqual({ code: 'agent-unavailable', message: expect.stringContaining('PAWL_OFFLINE') });
  });

  async function judge(turn, timeout = '1m') {
    using mock = await mockModels(() => turn);
    return await call(on(mock, { kind: 'api', timeout }), { role: 'judge', reply });
  }

  test('gives up at its timeout', async () => {
    expect(outcome(await judge({ hang: true }, '300ms'))).toEqual(['timeout', false]);
  });

  test.each([
    [{ body: { unexpected: true } }, 'bad-reply', false],
    [{ text: '{"ok":true}', finish: 'length' }, 'bad-reply', false],
    [{ text: '{"ok":true}', finish: 'content_filter' }, 'bad-reply', false],
    [{ text: '{"ok":true}', finish: 'error' }, 'agent-error', true],
    [{ body: { error: { code: 502, message: 'The provider failed' } } }, 'agent-error', true],
    [{ body: { error: { code: 402, message: 'Top up' } } }, 'agent-unavailable', false],
    [{ status: 400, body: [{ error: { message: 'API key not valid' } }] }, 'agent-unavailable', false],
    [{ text: '<think>\n{"ok":false}\n</think>\n{"ok":true}' }, undefined, undefined],
  ])('takes %j for %s', async (turn, ...expected) => expect(outcome(await judge(turn))).toEqual(expected));

  test('counts reasoning that an endpoint reports only in its total', async () => {
    const choices = [{ message: { content: '{"ok":true}' }, finish_reason: 'stop' }];
    const usage = { prompt_tokens: 32, completion_tokens: 9, total_tokens: 135 };
    expect((await judge({ body: { choices, usage } })).usage.tokens).toBe(135);
  });
});

test("a key in place of its variable's name is refused, and not repeated", () => {
  const { error } = ConfigFile.safeParse({ agents: { it: { kind: 'codex', apiKeyEnv: 'sk-dummy-123' } } });
  expect(error.message).toContain('not a key');
  expect(error.message).not.toContain('sk-dummy');
});
