import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ConfinementConfig } from '../../../config/confinement.ts';
import { folder } from '../../support/files.ts';
import { processesWith } from '../../support/processes.ts';
import { confined } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

const SLOW = { timeout: 60_000 };

/** Leaves a process in a session of its own, which holds the step's pipes. */
const daemon = (tag) =>
  `setsid sh -c 'touch up; while :; do sleep 1; done' ${tag} & until test -e up; do sleep 0.02; done; echo up`;

describe.each([true, false])('with enabled: %s', (enabled) => {
  const config = { enabled };

  test('a step gets its input, and gives its status and output', async () => {
    const lines = [];
    const result = await confined({ config }).run('cat /dev/stdin; echo no >/dev/stderr; exit 3', {
      stdin: 'größe\r\nb',
      onLine: (line) => lines.push(line),
    });
    const traffic = { reached: [], refusals: [], cutOff: false };
    expect(result).toEqual({ ...traffic, exitCode: 3, timedOut: false, stdout: 'größe\r\nb', stderr: 'no\n' });
    expect(lines).toEqual(['größe', 'b']);
  });

  test('arguments stay text, and a missing program is status 127', async () => {
    const { run, output } = confined({ config });
    expect(await output(['echo', '$HOME; `id`'])).toBe('$HOME; `id`');
    expect((await run(['no-such-program'])).exitCode).toBe(127);
  });

  test('the environment holds what was granted and what package managers need, and no token', async () => {
    const home = folder({
      '.npmrc':
        'registry=https://me:planted@npm.example\r\n//npm.example/:_authToken=planted\r\n@co:registry=https://co.example/\r\n',
      'ca.pem': 'certificate',
    });
    const variables = {
      HOME: home,
      SSL_CERT_FILE: `${home}/ca.pem`,
      GRANTED: 'granted-value',
      API_KEY: 'planted',
      npm_config__auth: 'planted',
    };
    const unset = { npm_config_userconfig: undefined, npm_config_registry: undefined };
    for (const [name, value] of Object.entries({
      ...variables,
      ...unset,
      HTTPS_PROXY: 'http://me:planted@proxy.example',
    }))
      vi.stubEnv(name, value);
    const seen = await confined({ config: { enabled, env: 'GRANTED' } }).output('env; cat ~/.npmrc $SSL_CERT_FILE', {
      kind: 'setup',
      env: { OWN: 'own' },
    });
    expect(seen).not.toContain('planted');
    for (const kept of [
      'GRANTED=***',
      'OWN=own',
      'registry=https://npm.example\n',
      '@co:registry=https://co.example/',
      'certificate',
    ])
      expect(seen).toContain(kept);
  });

  test('a daemon does not outlive its step', async () => {
    const tag = randomUUID();
    expect(await confined({ config }).run(daemon(tag))).toMatchObject({ exitCode: 0, stdout: 'up\n' });
    expect(processesWith(tag)).toEqual([]);
  });

  test.each([1, 500])('a timeout after %i ms leaves nothing', async (timeoutMs) => {
    const tag = randomUUID();
    const result = await confined({ config }).run(`trap '' TERM; ${daemon(tag)}; sleep 600`, { timeoutMs });
    expect(result).toMatchObject({ exitCode: null, timedOut: true });
    expect(processesWith(tag)).toEqual([]);
  });

  test('an abort leaves nothing, and rejects with its reason', async () => {
    const tag = randomUUID();
    const abort = new AbortController();
    const running = confined({ config }).run(`${daemon(tag)}; sleep 600`, {
      signal: abort.signal,
      onLine: () => abort.abort(new Error('cancelled')),
    });
    await expect(running).rejects.toThrow('cancelled');
    expect(processesWith(tag)).toEqual([]);
  });

  test('a step that has exited gives its result, although an abort follows', async () => {
    const abort = new AbortController();
    // A line without an end is seen only when the step's pipes close.
    const result = await confined({ config }).run('printf paid', { signal: abort.signal, onLine: () => abort.abort() });
    expect(abort.signal.aborted).toBe(true);
    expect(result).toMatchObject({ exitCode: 0, timedOut: false, stdout: 'paid' });
  });

  /** A process that runs one step, after `prelude`. */
  function workerWith(command, prelude = '') {
    const { step, tempRoot } = confined();
    const options = { config: ConfinementConfig.parse(config), hidden: [], secrets: [], tempRoot };
    const worker = spawn(process.execPath, ['--input-type=module'], { stdio: ['pipe', 'pipe', 'inherit'] });
    worker.stdin.end(`
      import { createConfinement } from '${new URL('../../../platform/confinement/index.ts', import.meta.url)}';
      ${prelude}
      await createConfinement(${JSON.stringify(options)}).run({ ...${JSON.stringify(step(command))}, onLine: console.log });`);
    return worker;
  }

  test('a killed worker leaves nothing', async () => {
    const tag = randomUUID();
    const worker = workerWith(`${daemon(tag)}; sleep 600`);
    await once(worker.stdout, 'data');
    expect(processesWith(tag)).not.toEqual([]);
    worker.kill('SIGKILL');
    await expect.poll(() => processesWith(tag), SLOW).toEqual([]);
  });

  test.each([0, 4])('nor does one that is killed %i ms after it starts a step', async (ms) => {
    const tag = randomUUID();
    const worker = workerWith(
      `sleep 100; : ${tag}`,
      `process.getBuiltinModule('diagnostics_channel').subscribe('child_process', ({ process: child }) =>
        child.once('spawn', () => {
          if (!child.spawnargs.join().includes('${tag}')) return;
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms});
          process.kill(process.pid, 'SIGKILL');
        }));`,
    );
    expect(await once(worker, 'exit')).toEqual([null, 'SIGKILL']);
    await expect.poll(() => processesWith(tag), SLOW).toEqual([]);
  });

  test("no secret is in any process's arguments", async () => {
    const secret = randomUUID();
    const abort = new AbortController();
    let exposed = ['never looked'];
    const onLine = () => {
      exposed = processesWith(secret);
      abort.abort();
    };
    const more = { kind: 'agent', secrets: { KEY: secret }, signal: abort.signal, onLine };
    await expect(confined({ config }).run('test -n "$KEY" && echo up && sleep 600', more)).rejects.toThrow();
    expect(exposed).toEqual([]);
  });
});

describe('output', () => {
  test('secrets are masked across writes, lines and encodings', async () => {
    const { run, confinement } = confined({ secrets: ['known-before'] });
    const secrets = { KEY: 'p@ss"word/1', PEM: 'first-line\nsecond-line', SHORT: '1' };
    const lines = [];
    const script = `printf known-; sleep 0.05; echo before; echo "$PEM"; printf %s "$KEY" | base64; echo 'p@ss\\"word/1' p%40ss%22word%2F1 1; echo "$KEY" >&2`;
    const result = await run(script, { secrets, onLine: (line) => lines.push(line) });
    expect(result).toMatchObject({ stdout: '***\n***\n***\n***=\n*** *** 1\n', stderr: '***\n' });
    expect(lines).toEqual(['***', '***', '***', '***=', '*** *** 1']);
    expect(confinement.mask(`a ${secrets.KEY}`)).toBe('a ***');
  });

  test('a secret that the cut splits leaves no part', async () => {
    const script = `printf %s "$KEY"; head -c ${2 ** 20 - 8} /dev/zero`;
    expect(await confined().output(script, { secrets: { KEY: 'split-in-the-middle' } })).not.toMatch(/\w/);
  });

  test('a gigabyte on one line takes bounded memory', async () => {
    const lengths = [];
    const before = process.resourceUsage().maxRSS;
    const { stdout } = await confined().run('head -c 1000000000 /dev/zero; echo; echo last', {
      onLine: ({ length }) => lengths.push(length),
    });
    expect([stdout.length, stdout.slice(-5)]).toEqual([2 ** 20, 'last\n']);
    expect(lengths).toEqual([2 ** 22, 4]);
    expect(process.resourceUsage().maxRSS - before).toBeLessThan(400_000);
  });

  test('a listener that throws ends the step', async () => {
    const onLine = () => {
      throw new Error('bad line');
    };
    await expect(confined().run('echo a; sleep 600', { onLine })).rejects.toThrow('bad line');
  });
});
