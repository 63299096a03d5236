// Several workers on one Temporal and a real SeaweedFS. `node bench/workers.ts small` only tries it out.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { FORMAT_VERSION } from '../domain/formats.ts';
import { median } from '../domain/measurement/statistics.ts';
import { RunStatus } from '../domain/record.ts';
import { readAll, recordKeys } from '../platform/runs/records.ts';
import { openStore } from '../platform/store/index.ts';
import { putJson } from '../platform/store/store.ts';
import { loseAWorker, startCluster, VERDICTS } from '../test/support/cluster.ts';
import { counter, verdicts } from '../test/support/counter.ts';
import { git, pawlAt } from '../test/support/pawl.ts';

const PROPOSALS = 1000;
const TIMES = 9;
const MOST_PARALLEL = 32;

/**
 * Each worker is offered `rounds` candidates for each of its slots, and each builder waits `seconds`. One machine cannot
 * measure 128 candidates as fast as they are drafted, so the scope guard ends those of the larger load.
 */
const LOADS =
  process.argv[2] === 'small'
    ? [
        { slots: 2, rounds: 1, seconds: 5, measured: true },
        { slots: 2, rounds: 1, seconds: 5, measured: false },
      ]
    : [
        { slots: 4, rounds: 2, seconds: 15, measured: true },
        { slots: 32, rounds: 1, seconds: 70, measured: false },
      ];

await using temp = await mkdtempDisposable(join(tmpdir(), 'pawl-bench-'));
process.env.TMPDIR = temp.path;
await using cluster = await startCluster();
const user = pawlAt(cluster.env);

function row(what: string, target: string, result: string, isMet: boolean) {
  console.log(`| ${what} | ${target} | ${result} |`);
  if (!isMet) process.exitCode = 1;
}

async function secondsOf(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

async function lostWorker() {
  const { repo, record } = await loseAWorker(cluster, 'night');
  const isSame = isDeepStrictEqual(verdicts(record), VERDICTS);
  const isApplied = git(repo, 'rev-parse', 'pawl/night') === record.bestCommit;
  const result = `${isSame ? 'the same' : 'other'} verdicts, the ${isApplied ? 'right' : 'wrong'} branch`;
  row('Three workers, one removed for good at candidate 4 of 6', 'the run finishes', result, isSame && isApplied);
}

/** Whole `evolve` commands, from start to result. */
async function throughput(workers: number, { slots, rounds, seconds, measured }: (typeof LOADS)[number]) {
  await using stack = new AsyncDisposableStack();
  stack.use(await cluster.worker(['--queues', 'pawl,pawl-measure']));
  for (let count = 0; count < workers; count++)
    stack.use(await cluster.worker(['--queues', 'pawl-agent', '--slots', String(slots)]));
  const candidates = workers * slots * rounds;
  const runs = Math.ceil((workers * slots) / MOST_PARALLEL);
  const builder = `#!/bin/sh\nsleep ${seconds}\necho $((110 + PAWL_CANDIDATE)) > src/value\n`;
  const config = { parallel: MOST_PARALLEL, ...(!measured && { scope: { deny: ['src/**'] } }) };
  const expected = measured ? 'discarded regression' : 'discarded scope';
  const repos = Array.from({ length: runs }, () => counter([], config, { 'agent.sh': builder }));
  async function evolve(repo: string) {
    const { stdout } = await user.run(['evolve', '--repo', repo, '--iterations', `${candidates / runs}`, '--json'], {
      reject: true,
    });
    const ended = verdicts(JSON.parse(stdout)).filter((verdict) => verdict === expected);
    if (ended.length !== candidates / runs) throw new Error(`Not every candidate is "${expected}": ${stdout}`);
  }
  const took = await secondsOf(() => Promise.all(repos.map(evolve)));
  return { rate: candidates / took, words: `${candidates} candidates in ${took.toFixed(0)} s` };
}

async function scaling(load: (typeof LOADS)[number]) {
  const [one, four] = [await throughput(1, load), await throughput(4, load)];
  const ratio = four.rate / one.rate;
  const what = `Four agent workers against one, ${load.slots} slots each, builders that wait ${load.seconds} s, drafts ${load.measured ? 'measured' : 'stored but not measured'}`;
  row(what, 'at least 3x', `${ratio.toFixed(1)}x: ${four.words}, against ${one.words}`, ratio >= 3);
}

async function inbox() {
  const env = { ...cluster.env, PAWL_STORE: 's3://pawl/inbox' };
  const store = await openStore(temp.path, env);
  const now = new Date().toISOString();
  const ids = Array.from({ length: PROPOSALS }, (_, number) => `proposal-${number}`);
  await readAll(ids, (id) => {
    const status = RunStatus.parse({
      ...{ formatVersion: FORMAT_VERSION, id, workflowId: id, workflow: 'proposal', repo: '/home/me/homelab' },
      ...{ phase: 'waiting', outcome: 'proposed', startedAt: now, updatedAt: now, bestCommit: null, spend: {} },
      counts: { kept: 0, discarded: 0, escalated: 0, dropped: 0 },
      approval: { state: 'waiting', subject: id, title: `Document the service behind ${id}`, expiresAt: now },
    });
    return putJson(store, recordKeys(id).status, status);
  });
  const reader = pawlAt(env);
  async function show() {
    const { stdout } = await reader.run(['inbox'], { reject: true });
    if (stdout.match(/^proposal-/gm)?.length !== PROPOSALS) throw new Error(`Proposals are missing: ${stdout}`);
  }
  const times: number[] = [];
  while (times.length < TIMES) times.push(await secondsOf(show));
  const result = `${median(times).toFixed(2)} s, median of ${TIMES}; the first took ${times[0]?.toFixed(2)} s`;
  row('`pawl inbox`, 1,000 waiting proposals in the bucket', 'under 1 s', result, median(times) < 1);
}

console.log('| Case | Target | Result |\n|---|---|---|');
await inbox();
await lostWorker();
for (const load of LOADS) await scaling(load);
