// Many at once, on one `pawl up`: 50 runs that start together, and then 1,000 proposals that wait as real workflows.
import { connect } from '../client/index.ts';
import { counter, set } from '../test/support/counter.ts';
import { pawlAt, repository } from '../test/support/pawl.ts';
import { inboxAddress } from '../web/address.ts';

const RUNS = Number(process.argv[2] ?? 50);
const PROPOSALS = Number(process.argv[3] ?? 1000);
const A_SCAN = 25;

const pawl = pawlAt({ PAWL_LOG_LEVEL: 'warn' });
await using _up = await pawl.up(['up', '--port', '0'], { timeout: 0 });
await using api = await connect({ home: pawl.home });

async function timed<Value>(work: () => Promise<Value>) {
  const began = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - began) / 1000 };
}

async function slowestOfFive(work: () => Promise<unknown>) {
  const times = [];
  for (let round = 0; round < 5; round++) times.push((await timed(work)).seconds);
  return `${Math.max(...times).toFixed(2)} s`;
}

// Ten runs share each repository, and so its mirror.
const repos = Array.from({ length: Math.ceil(RUNS / 10) }, () => counter([set(80), set(90), set(60)]));
const evolve = async (_: unknown, index: number) =>
  api.result(await api.start('evolve', { repo: repos[index % repos.length], iterations: 3 }));
const one = await timed(() => evolve(undefined, 0));
const all = await timed(() => Promise.all(Array.from({ length: RUNS }, evolve)));
const right = all.value.filter(
  ({ outcome, counts }) => outcome === 'improved' && counts.kept === 2 && counts.discarded === 1,
);
const retries = all.value.flatMap(({ events }) => events.filter(({ code }) => code === 'retry'));
console.log('| Case | Result | Target |\n|---|---|---|');
console.log(
  `| ${RUNS} runs of three candidates, started at once | ${right.length} right, ${retries.length} steps retried | all finish |`,
);
console.log(`| Their time | ${all.seconds.toFixed(0)} s, ${(all.seconds / one.seconds).toFixed(1)}x one run | |`);

const records = Array.from({ length: A_SCAN }, (_, n) => [
  `docs/adr/${String(n + 1).padStart(4, '0')}-choice.md`,
  `# Choice ${n + 1}\n\nStatus: Pending\nDate: 2017-06-30\n`,
]);
const queueing = await timed(async () => {
  for (let queued = 0; queued < PROPOSALS; queued += A_SCAN)
    await api.result(await api.start('scan', { repo: repository(Object.fromEntries(records)), queue: true }));
});
const proposals = (await pawl.json(['inbox'])).filter(({ workflow }) => workflow === 'proposal');
const page = String(await inboxAddress(pawl.home));
const rows = [
  ['Queueing the proposals', `${proposals.length} wait, after ${queueing.seconds.toFixed(0)} s`, ''],
  ['`pawl inbox`, the slowest of five', await slowestOfFive(() => pawl.run(['inbox'], { reject: true })), 'under 1 s'],
  ['The web inbox, the slowest of five', await slowestOfFive(async () => (await fetch(page)).text()), 'under 1 s'],
  [
    '`pawl approve --apply` of the oldest',
    `${(await timed(() => pawl.json(['approve', proposals.at(-1).id, '--apply']))).seconds.toFixed(2)} s`,
    '',
  ],
];
for (const row of rows) console.log(`| ${row.join(' | ')} |`);
if (right.length < RUNS || proposals.length < PROPOSALS) process.exitCode = 1;
