// One run of 1,000 candidates on a standing worker: its histories, its worker's memory, and whether it slows down.
// The agent and the benchmark do next to nothing. One candidate in ten is kept, and each change is a new one.
import { readFileSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import type { RunRecord } from '../domain/record.ts';
import { pawlAt, repository } from '../test/support/pawl.ts';
import { workflowBundle } from '../workers/bundle.ts';

const CANDIDATES = Number(process.argv[2] ?? 1000);
const TENTH = CANDIDATES / 10;
/** Where the server begins to warn: of a history's events and bytes, and of one payload. */
const WARNINGS = { events: 10_240, historyMb: 10, payloadKb: 512 };

const repo = repository(
  { value: '100000\n' },
  {
    fitness: {
      command: { run: 'read ms < value; echo "METRIC ms=$ms"', metrics: { ms: { goal: 'min', tolerance: 1 } } },
    },
    agents: {
      quick: { kind: 'command', run: 'n=$PAWL_CANDIDATE; echo $((100000 + n * (n % 10 ? 10 : -10))) > value' },
    },
    roles: { builder: ['quick'] },
    parallel: 1,
  },
);
// A worker that has to bundle the workflows first keeps the bundler in its memory.
await workflowBundle();
const pawl = pawlAt({ PAWL_LOG_LEVEL: 'warn' });
await using worker = await pawl.up(['worker'], { timeout: 0 });

const memory: { at: number; mb: number }[] = [];
const residentMb = (field: string) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${worker.pid}/status`, 'utf8'))?.[1]) / 1024;
using _sampling = setInterval(() => memory.push({ at: Date.now(), mb: residentMb('VmRSS') }), 500);
const args = ['evolve', '--repo', repo, '--iterations', String(CANDIDATES), '--id', 'long', '--json'];
const { stdout, stderr, failed } = await pawl.run(args, { timeout: 0 });
if (failed) throw new Error(stderr.slice(-2000));
const { candidates, counts, events }: RunRecord = JSON.parse(stdout);
const peak = residentMb('VmHWM');

const times = [events.find(({ code }) => code === 'baseline'), ...candidates].map((each) => Date.parse(each?.at ?? ''));
const tenths = Array.from({ length: 10 }, (_, index) => {
  const [from, to] = [times[index * TENTH], times[(index + 1) * TENTH]];
  const samples = memory.filter(({ at }) => at > from && at <= to).map(({ mb }) => mb);
  return { seconds: (to - from) / 1000, mb: samples.reduce((a, b) => a + b) / samples.length };
});

const connection = await Connection.connect({ address: pawl.server().address });
const { workflow } = new Client({ connection });
const largest = { events: 0, historyMb: 0, payloadKb: 0 };
let histories = 0;
for await (const { runId } of workflow.list({ query: 'WorkflowId="long"' })) {
  const handle = workflow.getHandle('long', runId);
  const [{ historyLength, historySize = 0 }, history] = await Promise.all([handle.describe(), handle.fetchHistory()]);
  const payloads = (history.events ?? []).flatMap((event) =>
    Object.values(event).flatMap((part) => (part?.input ?? part?.result)?.payloads ?? []),
  );
  histories++;
  largest.events = Math.max(largest.events, historyLength);
  largest.historyMb = Math.max(largest.historyMb, historySize / 2 ** 20);
  largest.payloadKb = Math.max(largest.payloadKb, ...payloads.map(({ data }) => data.length / 1024));
}
await connection.close();

console.log(
  `${candidates.length} candidates, ${counts.kept} kept, ${counts.dropped} dropped, in ${histories} histories.\n`,
);
console.log(
  `| Candidates up to | ${tenths.map((_, index) => (index + 1) * TENTH).join(' | ')} |\n${'|---'.repeat(11)}|`,
);
console.log(`| Seconds | ${tenths.map(({ seconds }) => seconds.toFixed(1)).join(' | ')} |`);
console.log(`| Worker's mean MB | ${tenths.map(({ mb }) => mb.toFixed(0)).join(' | ')} |`);
console.log(`
| Figure | Result | Target |
|---|---|---|
| The last tenth against the first | ${(tenths[9].seconds / tenths[0].seconds).toFixed(2)}x | at most 1.2x |
| The worker's peak memory | ${peak.toFixed(0)} MB | under 500 MB |
| The longest history | ${largest.events} events | under ${WARNINGS.events} |
| The largest history | ${largest.historyMb.toFixed(2)} MB | under ${WARNINGS.historyMb} MB |
| The largest payload | ${largest.payloadKb.toFixed(0)} kB | under ${WARNINGS.payloadKb} kB |`);
