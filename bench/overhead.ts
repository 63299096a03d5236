// What pawl itself costs a candidate. The agent and the benchmark do next to nothing, so the time between two verdicts
// is git, Temporal, the store and confinement. Every other candidate is kept. Then, how many checkouts a large project takes.
import { globSync } from 'node:fs';
import type { RunRecord } from '../domain/record.ts';
import { pawlAt, repository } from '../test/support/pawl.ts';

const CANDIDATES = Number(process.argv[2] ?? 20);
const TARGETS = new Map([
  [100, 1],
  [20_000, 3],
]);

const filesOf = (amount: number) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [`src/${n % 200}/${n}.js`, `export const n = ${n};\n`.repeat(100)]),
  );

const fitness = {
  command: { run: 'read ms < value; echo "METRIC ms=$ms"', metrics: { ms: { goal: 'min', tolerance: 1 } } },
};
const EDIT = 'echo $((1000 + PAWL_CANDIDATE * (PAWL_CANDIDATE % 2 ? -10 : 10))) > value';

console.log('| Files | Before the first candidate | A candidate, mean | Slowest | Target |\n|---|---|---|---|---|');
for (const [amount, target] of TARGETS) {
  const repo = repository(
    { ...filesOf(amount), value: '1000\n' },
    {
      fitness,
      agents: { quick: { kind: 'command', run: EDIT } },
      roles: { builder: ['quick'] },
      parallel: 1,
    },
  );
  const { stdout } = await pawlAt().run(['evolve', '--repo', repo, '--iterations', String(CANDIDATES), '--json']);
  const { events, candidates, startedAt }: RunRecord = JSON.parse(stdout);
  const times = [events.find(({ code }) => code === 'baseline'), ...candidates].map(
    (entry) => Date.parse(entry?.at ?? '') / 1000,
  );
  const steps = candidates.map((_, index) => times[index + 1] - times[index]);
  const seconds = [
    times[0] - Date.parse(startedAt) / 1000,
    steps.reduce((a, b) => a + b) / steps.length,
    Math.max(...steps),
  ];
  console.log(`| ${amount} | ${seconds.map((value) => `${value.toFixed(2)} s`).join(' | ')} | under ${target} s |`);
}

const large = repository(
  { ...filesOf(50_000), value: '1000\n', 'agent.sh': `#!/bin/sh\n${EDIT}\n`, '.gitignore': 'packages\n' },
  {
    setup: 'for n in $(seq 250); do mkdir -p packages/$n; seq 10000 | split -l 100 - packages/$n/; done',
    checks: ['test -d packages'],
    fitness,
    agents: { script: { kind: 'command', run: './agent.sh' } },
    roles: { builder: ['script'] },
  },
);
const pawl = pawlAt();
let most = 0;
const counting = setInterval(() => {
  most = Math.max(most, globSync('work/*/*/tree', { cwd: pawl.home }).length);
}, 100);
await pawl.json(['evolve', '--repo', large, '--iterations', '4']).finally(() => clearInterval(counting));
console.log(`\nWith 50,000 files, 25,000 more from setup and two candidates at once: at most ${most} checkouts.`);
