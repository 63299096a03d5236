import { expect, test } from 'vitest';
import { compareBehaviour } from '../../candidates/behaviour.ts';
import { worker } from '../platform/checkouts/support.ts';
import { counter, FEW_SAMPLES, set, verdicts } from '../support/counter.ts';
import { pawlAt } from '../support/pawl.ts';

test('a gain must repeat on a holdout that builders cannot read', async () => {
  const holdout = { run: 'sh secret/bench.sh', hide: ['secret'] };
  const command = { run: 'sh bench.sh', metrics: { ms: { goal: 'min', tolerance: 1 } }, holdout };
  // It fails if it finds the holdout in its files, in git, in the starting commit or in its prompt, also after a failed check.
  const search = `{ grep -rh 'Q7' . "$PAWL_START" --exclude=agent.sh; git log -p --all -- secret; echo "$prompt"; } | grep 'Q7.*mark' && exit 1`;
  const repo = counter(
    [
      `${search}\n${set(90)}; if [ -e src/loud ]; then rm src/loud; else touch src/loud; fi`,
      `${search}\ngit diff --exit-code && ${set(90)}; echo 90 > src/other`,
    ],
    { fitness: { command, samples: FEW_SAMPLES }, checks: ['test ! -e src/loud || ! cat secret/*'] },
    { 'src/other': '100\n', 'secret/bench.sh': 'echo Q7-mark >&2; echo "METRIC ms=$(cat src/other)"\n' },
  );
  const record = await pawlAt().json(['evolve', '--iterations', '2', '--repo', repo]);
  expect(verdicts(record)).toEqual(['discarded within-noise', 'kept improved']);
  const [first, second] = record.candidates;
  expect(first.reason.message).toContain('The gain does not repeat on the holdout');
  expect(first.repairRounds).toBe(1);
  expect(second.change.files).toBe(2);
  expect(second.reason.message).toContain('only the checks ran');
});

test('behaviour.command must print the same on both sides for one seed', async () => {
  const files = { 'show.sh': 'echo "seed $PAWL_SEED"; sh src/greet.sh\n', 'src/greet.sh': 'echo hello\n' };
  const { run, draft } = await (await worker()).begin(counter([], { behaviour: { command: 'sh show.sh' } }, files));
  const compare = async (command) =>
    compareBehaviour({ run, targets: [], signal: new AbortController().signal }, (await draft(command)).commit);

  expect(await compare(set(90))).toMatchObject({ verdict: 'passed', compared: expect.stringContaining('is the same') });
  const { verdict, findings, seed } = await compare('echo "echo hullo" > src/greet.sh');
  expect([verdict, findings[0].message]).toEqual([
    'broken',
    `With PAWL_SEED=${seed}, line 2 of its output was "hello", and is now "hullo"`,
  ]);
  expect((await draft('echo > show.sh')).violation).toContain('is protected');
});
