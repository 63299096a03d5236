// Whether a panel's drafters really work at once: five that each wait 10 s, against one.
import { pawlAt, repository } from '../test/support/pawl.ts';

const WAIT_SECONDS = 10;
const PAIRS = 3;
const TARGET = 1.3;

const command = (run: string) => ({ kind: 'command', run });

/** Picks the draft of the first drafter, wherever it stands. */
const JUDGE = `label=$(grep -e '^<draft ' -e '^+done 0' | grep -B1 '^+done 0' | grep -o 'draft-.')
  echo '{"winner":"'$label'","confidence":"high","reason":"Scripted"}'`;

const pawl = pawlAt();

/** A whole `pawl fuse`, from the command's start to its end. */
async function seconds(size: number): Promise<number> {
  const drafters = Array.from({ length: size }, (_, n) => [
    `drafter${n}`,
    command(`sleep ${WAIT_SECONDS}; echo done ${n} > answer.txt`),
  ]);
  const repo = repository(
    { 'answer.txt': 'open\n' },
    {
      agents: {
        ...Object.fromEntries(drafters),
        judge: command(JUDGE),
        validator: command(`echo '{"ok":true,"confidence":"high","reason":"Scripted"}'`),
      },
      roles: { judge: ['judge'], validator: ['validator'] },
      checks: ['test -s answer.txt'],
      fusion: {
        rungs: [{ panel: drafters.map(([name]) => name) }],
        test: 'grep -q done answer.txt',
        live: 'cat answer.txt',
      },
    },
  );
  const began = performance.now();
  const { stdout, stderr } = await pawl.run(['fuse', 'Finish it', '--repo', repo, '--json']);
  const elapsed = (performance.now() - began) / 1000;
  const { outcome, counts } = JSON.parse(String(stdout));
  if (outcome !== 'succeeded' || counts.dropped > 0) throw new Error(`The fusion did not succeed:\n${stderr}`);
  return elapsed;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

await using _service = await pawl.up();
const [ones, fives]: [number[], number[]] = [[], []];
for (let pair = 0; pair < PAIRS; pair++) {
  ones.push(await seconds(1));
  fives.push(await seconds(5));
}
const [one, five] = [median(ones), median(fives)];
console.log(`| Measure | Target | Result |
|---|---|---|
| \`pawl fuse\` with 5 drafters that each wait ${WAIT_SECONDS} s, against 1 (medians of ${PAIRS}) | at most ${TARGET}x | ${(five / one).toFixed(2)}x (${five.toFixed(1)} s against ${one.toFixed(1)} s) |`);
