import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { machineLocks, reportingWaits } from '../../platform/locks.ts';
import { counter, messages } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { until } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const locks = folder();
const pawl = standingPawl({ PAWL_LOCKS: locks });
const { api } = pawl;

test("a wait for the machine's lock names its holder, in the terminal and the record", async () => {
  const held = await reportingWaits({ run: 'other', onWait() {} }, () => machineLocks(locks).quiet());
  const command = pawl.run(['baseline', '--repo', counter(), '--id', 'patient']);
  let output = '';
  command.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const holder = new RegExp(`machine's lock.* the run other in process ${process.pid}\\.`);
  await until(() => expect(output).toMatch(holder)).finally(() => held[Symbol.dispose]());
  expect((await command).exitCode).toBe(0);
  expect(messages(await api.record('patient'), 'blocked')).toEqual([expect.stringMatching(holder)]);
  expect(readdirSync(join(locks, 'holders'))).toEqual([]);
});
