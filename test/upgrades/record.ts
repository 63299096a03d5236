// `npm run record`: plays every workflow, and keeps its histories and its store as a new set of fixtures.
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { counter, fillHistory, set } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { prints, script } from '../support/judges.ts';
import { until } from '../support/pawl.ts';
import { startAgents } from '../workflows/chaos/agents.ts';
import { SCENARIOS } from '../workflows/chaos/scenarios.ts';
import { userOf } from '../workflows/chaos/user.ts';

const [name] = process.argv.slice(2);
if (!name) throw new Error('Name the set, such as after the release: npm run record -- 0.2.0');
const LARGEST_FILE = 100_000;

const reach = (handle, test) =>
  until(async () => test(await handle.query('status')) || Promise.reject(new Error('It is not there yet.')));

/** What no chaos scenario does: a hold, a retry and a fallback, a hint, a pause, continue-as-new and a cancellation. */
const steered = {
  prepare() {
    const agents = { down: script('echo "Error: 503"; exit 1'), scripted: script('./agent.sh') };
    const steps = [set(90), set(95), set(96), 'sleep 600'];
    return { repo: counter(steps, { agents, roles: { builder: ['down', 'scripted'] } }) };
  },
  async play(user, repo, client) {
    const obstacle = writeFiles(join(user.home, 'store/runs/steered'), { measurements: '' });
    const handle = await client.workflow.start('evolve', {
      workflowId: 'steered',
      taskQueue: 'pawl',
      args: [{ repo }],
    });
    await reach(handle, ({ failure }) => failure);
    rmSync(join(obstacle, 'measurements'));
    await handle.signal('resume');
    await reach(handle, ({ counts }) => counts.kept === 1);
    await handle.signal('hint', { text: 'Try the fonts' });
    await fillHistory(handle, 'pause');
    await handle.signal('resume');
    await reach(handle, ({ counts }) => counts.discarded === 2);
    await handle.cancel();
    await handle.result().catch(() => {});
  },
};

/** A panel that synthesises as the builder, a review that escalates, waits that expire, and a run that fails. */
const panelled = {
  prepare() {
    const analysis = { strengths: [], defects: [], conflicts: [], confidence: 'high', reason: 'Both' };
    const agents = {
      one: script(set(90)),
      two: script(set(80)),
      writer: script(set(70)),
      judge: prints(analysis),
      seat: prints({ verdict: 'abstain', reason: 'Unsure', evidence: [] }),
      other: prints({ verdict: 'abstain', reason: 'As unsure', evidence: [] }),
    };
    const config = {
      agents,
      roles: { judge: ['judge'], writer: ['writer'] },
      fusion: { asBuilder: true, mode: 'synthesize', rungs: [{ panel: ['one', 'two'] }] },
      review: {
        mode: 'gate',
        seats: [
          { agent: 'seat', lens: 'spec' },
          { agent: 'other', lens: 'tests' },
        ],
      },
      approval: { expires: '1s' },
    };
    return { repo: counter([], config) };
  },
  async play(user, repo, { workflow }) {
    await user.run('evolve', '--iterations', '1', '--repo', repo, '--id', 'panel');
    await workflow.result('panel-c1');
    await workflow.execute('baseline', { workflowId: 'failing', taskQueue: 'pawl', args: [{}] }).catch(() => {});
  },
};

async function capture(user, client) {
  const runs = await user.read('status');
  const histories = [];
  // The list lags behind by a moment.
  const listed = await until(async () => {
    const all = await Array.fromAsync(client.workflow.list());
    return runs.every((run) => all.some(({ workflowId }) => workflowId === run.workflowId)) ? all : Promise.reject(all);
  });
  for (const { workflowId, runId } of listed) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    histories.push({ workflowId, history: JSON.parse(historyToJSON(history)) });
  }
  const root = join(user.home, 'store');
  const keys = globSync('**/*.{json,jsonl,excerpt}', { cwd: root }).filter(
    (key) => statSync(join(root, key)).size < LARGEST_FILE,
  );
  const store = Object.fromEntries(keys.map((key) => [key, readFileSync(join(root, key), 'utf8')]));
  const records = await Promise.all(runs.map(({ id }) => user.read('status', id)));
  return { histories, store, records };
}

async function record(scenario) {
  await using stack = new AsyncDisposableStack();
  const { repo, env } = await scenario.prepare(stack.use(await startAgents()), stack);
  const user = stack.use(userOf({ ...env, PAWL_HOME: folder() }, { standing: true, log() {} }));
  const connection = await until(() => Connection.connect({ address: user.server().address }));
  stack.defer(() => connection.close());
  const client = new Client({ connection });
  const moments = [];
  let atGate;
  /** The first decision is the moment at which gates are open. */
  const capturing =
    (decide) =>
    async (...args) => {
      atGate ??= capture(user, client);
      await atGate;
      return decide(...args);
    };
  await scenario.play(
    { ...user, decide: capturing(user.decide), signalApproval: capturing(user.signalApproval) },
    repo,
    client,
  );
  if (atGate) moments.push(await atGate);
  return [...moments, await capture(user, client)];
}

await using temp = await mkdtempDisposable(join(tmpdir(), 'record-'));
process.env.TMPDIR = temp.path;
const dir = join(import.meta.dirname, 'fixtures', name);
if (existsSync(dir)) throw new Error(`There is already a set ${name}, and a set is never recorded again.`);
mkdirSync(dir, { recursive: true });
const { twins: _, ...scenarios } = SCENARIOS;
for (const [title, scenario] of Object.entries({ ...scenarios, steered, panelled })) {
  const text = JSON.stringify(await record(scenario))
    .replaceAll(PACKAGE_ROOT, '/pawl')
    .replaceAll(`@${hostname()}`, '@host');
  writeFileSync(join(dir, `${title}.json.gz`), gzipSync(text));
  console.log(title);
}
