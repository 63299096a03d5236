import { expect, test } from 'vitest';
import { counter, set, verdicts } from '../../support/counter.ts';
import { writeFiles } from '../../support/files.ts';
import { commit, pawlAt } from '../../support/pawl.ts';
import { GET, internet, PUBLIC } from './support.ts';

test("a candidate's setup reaches only the hosts of the start's cached one, and no builder gets its secrets", async () => {
  const [first, second, stranger] = PUBLIC;
  const net = await internet();
  const steps = [
    `${set(50)}; echo ${stranger} >> src/sources`,
    `${set(50)}; echo ${second}/new > src/sources; echo $(ls made)`,
  ];
  const config = {
    copy: ['private'],
    setup: 'node get.cjs $(cat src/sources) && mkdir made && cp private/db.env made && echo plain > made/other',
    build: 'test -s made/db.env',
  };
  const files = { '.gitignore': 'private/\nmade/\n', 'get.cjs': GET, 'src/sources': `${first}\n${second}\n` };
  const repo = writeFiles(counter(steps, config, files), { 'private/db.env': 'DB_PASSWORD=tiger-lily-at-noon\n' });
  const pawl = pawlAt(net.env);
  await using _up = await pawl.up();
  await pawl.json(['baseline', '--repo', repo]);
  commit(repo, { 'README.md': 'More to read\n' });

  const record = await pawl.json(['evolve', '--repo', repo, '--iterations', '2']);
  expect(verdicts(record)).toEqual(['discarded check-failed', 'kept improved']);
  expect(record.candidates[0].reason.message).toContain(`confinement: { endpoints: ["${stranger}"] }`);
  expect(net.asked).not.toContain(stranger);
  expect(record.candidates[1].change.summary).toBe('other');
});
