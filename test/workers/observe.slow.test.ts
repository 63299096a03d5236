import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { connect } from '../../client/index.ts';
import { NO_SPEND } from '../../domain/usage.ts';
import { recordKeys } from '../../platform/runs/records.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { putJson } from '../../platform/store/store.ts';
import { checkHealth, PULSE } from '../../workers/health.ts';
import { jsonLogger, logLevel } from '../../workers/logs.ts';
import { createMetrics } from '../../workers/metrics.ts';
import { observeRecords } from '../../workers/observe.ts';
import { counter, set, verdicts } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { entriesOf, scrape, total } from '../support/metrics.ts';
import { pawlAt, until } from '../support/pawl.ts';
import { sparePort } from '../support/ports.ts';

const KEY = 'dummy-0123456789';

test('a standing worker logs and counts a run, and its successor counts none of it again', async () => {
  const pawl = pawlAt({ AGENT_KEY: KEY, PAWL_LOG_LEVEL: 'debug' });
  const usage = `echo 'PAWL_USAGE {"tokens":700,"costUsd":0.0125}'`;
  const repo = counter([`${set(50)}; echo "Halve it, $AGENT_KEY"; ${usage}`, `${set(80)}; ${usage}`], {
    agents: { scripted: { kind: 'command', run: './agent.sh', env: ['AGENT_KEY'] } },
  });
  const port = await sparePort();
  await using api = await connect({ home: pawl.home });
  const up = () => pawl.up(['worker', '--metrics', String(port)]);

  await using first = await up();
  await checkHealth(`127.0.0.1:${port}`);
  await api.result(await api.start('baseline', { repo: folder() }, { id: 'lost' }));
  const record = await api.result(await api.start('evolve', { repo, iterations: 2 }, { id: 'night' }));
  expect(verdicts(record)).toEqual(['kept improved', 'discarded regression']);
  await until(() => expect(entriesOf(first.output()).map(({ event }) => event)).toContain('waiting'));
  const samples = await scrape(port);
  expect(total(samples, 'pawl_verdicts_total')).toBe(2);
  expect(total(samples, 'pawl_verdicts_total', { verdict: 'kept', reason: 'improved' })).toBe(1);
  expect(total(samples, 'pawl_verdicts_total', { verdict: 'discarded', reason: 'regression' })).toBe(1);
  expect(total(samples, 'pawl_agent_calls_total', { agent: 'scripted' })).toBe(2);
  expect(total(samples, 'pawl_agent_tokens_total', { agent: 'scripted' })).toBe(1400);
  expect(total(samples, 'pawl_agent_cost_microusd_total', { agent: 'scripted' })).toBe(25_000);
  expect(total(samples, 'pawl_steps_total', { step: 'draftChange', outcome: 'completed' })).toBe(2);
  expect(total(samples, 'pawl_steps_total', { step: 'prepareRun', outcome: 'finding' })).toBe(1);
  expect(total(samples, 'temporal_worker_task_slots_available')).toBeGreaterThan(0);

  const [toPage] = await once(get({ host: '127.0.0.1', port, headers: { host: 'site.invalid' } }), 'response');
  expect(toPage.resume().statusCode).toBe(403);

  const taken = await pawl.run(['worker', '--metrics', String(port)]);
  expect(taken.stderr).toMatch(new RegExp(`^pawl: Metrics cannot be served at 127.0.0.1:${port}: address already in`));
  expect(taken).toMatchObject({ exitCode: 2, stdout: '' });

  await first.stop();
  const entries = entriesOf(first.output());
  const has = (fields) => expect(entries).toContainEqual(expect.objectContaining(fields));
  const step = { run: 'night', queue: 'pawl-agent', attempt: 1, durationMs: expect.any(Number) };
  has({ ...step, level: 'info', msg: 'Step ended', step: 'draftChange', outcome: 'completed' });
  has({ run: 'lost', queue: 'pawl', outcome: 'finding', reason: 'bad-input' });
  has({ run: 'night', event: 'kept', candidate: 1, detail: expect.stringContaining('Halve it, ***') });
  has({ sdkComponent: 'worker', msg: 'Worker state changed', state: 'STOPPED' });
  expect(first.output()).not.toMatch(new RegExp(`${KEY}|"taskToken"`));

  await using second = await up();
  await api.approve('night');
  await until(() => expect(entriesOf(second.output()).map(({ event }) => event)).toContain('approved'));
  const replayed = await scrape(port);
  expect(total(replayed, 'pawl_steps_total')).toBeGreaterThan(0);
  expect(total(replayed, 'pawl_verdicts_total') + total(replayed, 'pawl_agent_calls_total')).toBe(0);
});

describe('metrics', () => {
  function recorded() {
    const samples = [];
    const createCounter = (name) => ({ add: (value, labels) => samples.push({ name, value, ...labels }) });
    return { samples, metrics: createMetrics({ createCounter, createGauge() {} }) };
  }

  test('count a page once, whichever attempt saves it, and an escalated candidate once', async () => {
    const { samples, metrics } = recorded();
    const store = folderStore(folder());
    const save = (attempt, id, workflow, number, fails = false) => {
      const page = {
        number,
        status: { id, workflow, spend: workflow === 'evolve' ? { main: { ...NO_SPEND, calls: number + 1 } } : {} },
        candidates: [{ verdict: 'escalated', reason: { code: 'unverified' } }],
        events: [],
      };
      const { inbound } = observeRecords(metrics, store)({ info: { activityType: 'saveJournal', attempt } });
      const next = () =>
        fails ? Promise.reject(new Error('Lost')) : putJson(store, recordKeys(id).page(number), page);
      return inbound.execute({ args: [{ page }] }, next);
    };
    await save(1, 'night', 'evolve', 0);
    await save(2, 'night', 'evolve', 0);
    await expect(save(1, 'night', 'evolve', 1, true)).rejects.toThrow('Lost');
    await save(2, 'night', 'evolve', 1);
    await save(1, 'night-c2', 'escalation', 0);
    expect(total(samples, 'pawl_verdicts_total')).toBe(2);
    expect(total(samples, 'pawl_agent_calls_total')).toBe(2);
  });

  test('name only so many agents', () => {
    const { samples, metrics } = recorded();
    for (let n = 0; n < 200; n++) metrics.spent(`agent-${n % 100}`, { ...NO_SPEND, calls: 1 });
    expect(new Set(samples.map(({ agent }) => agent)).size).toBe(51);
    expect(total(samples, 'pawl_agent_calls_total', { agent: 'agent-0' })).toBe(2);
    expect(total(samples, 'pawl_agent_calls_total', { agent: '(other)' })).toBe(100);
  });

  test('are served on loopback unless a host is given', () => {
    const worker = createProgram().commands.find((command) => command.name() === 'worker');
    const parse = (text) => worker.options.find(({ long }) => long === '--metrics').parseArg(text);
    expect(['9464', 'localhost:1', '0.0.0.0:9464', '[::1]:9464'].map(parse)).toEqual([
      '127.0.0.1:9464',
      '127.0.0.1:1',
      '0.0.0.0:9464',
      '[::1]:9464',
    ]);
    for (const bad of ['', '0', '70000', ':9464', 'box:9464', '::1:9464', '127.0.0.1'])
      expect(() => parse(bad), bad).toThrow(/^Give a/);
  });
});

test('a worker is healthy only while it hears from Temporal', async () => {
  let page = '';
  const server = createServer((_request, response) => response.end(page));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  await expect(checkHealth(address)).rejects.toThrow('is not ready yet');
  page = `${PULSE}{service_name="x"} ${Math.floor(Date.now() / 1000) - 100}\n`;
  await expect(checkHealth(address)).rejects.toThrow(/last heard from Temporal \d+ s ago/);
  await server[Symbol.asyncDispose]();
  await expect(checkHealth(address)).rejects.toThrow('No worker answers');
});

describe('the log', () => {
  function logged(level, message, meta, env = {}) {
    const lines = [];
    jsonLogger('INFO', env, { write: (line) => lines.push(line) }).log(level, message, meta);
    return lines;
  }

  test('keeps any text on one line, bounded, and without what steers a terminal', () => {
    const [line] = logged('INFO', 'a\n{"level":"error"}\x1b[2J\x9b\u202e %s', { detail: 'x'.repeat(1e6) });
    expect(line).toMatch(/^[ -~…]{1,6000}\n$/);
    expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: 'a\n{"level":"error"}[2J %s' });
  });

  test("holds no secret of the worker's, even in the cause of an error", () => {
    const env = {
      TEMPORAL_API_KEY: 'dummy"one',
      TEMPORAL_GRPC_META_TENANT: 'dummy-two',
      PAWL_NOTIFY_URL: 'https://example.invalid/dummy-three',
      TEMPORAL_TLS_CLIENT_KEY_PATH: '/etc/client.pem',
    };
    const error = new Error('https://me:dummy-four@example.invalid', {
      cause: new Error(Object.values(env).join(' ')),
    });
    const [line] = logged('WARN', 'Failed', { error }, env);
    expect(line).not.toContain('dummy');
    expect(JSON.parse(line).error.message).toContain('*** *** *** /etc/client.pem');
  });

  test('has the level of PAWL_LOG_LEVEL', () => {
    expect(logged('DEBUG', 'Quiet')).toEqual([]);
    expect([logLevel({}, false), logLevel({}, true), logLevel({ PAWL_LOG_LEVEL: 'Error' }, true)]).toEqual([
      'INFO',
      'WARN',
      'ERROR',
    ]);
    expect(() => logLevel({ PAWL_LOG_LEVEL: 'trace' }, false)).toThrow('Give one of debug, info, warn, error');
  });
});
