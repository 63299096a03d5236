// How soon the command answers, with a store of 200 runs.
import { spawnSync } from 'node:child_process';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../activities/files.ts';
import { recordKeys } from '../activities/runs/records.ts';
import { openStore } from '../activities/store/index.ts';
import { putJson } from '../activities/store/store.ts';
import { median } from '../domain/measurement/statistics.ts';
import { RunStatus } from '../domain/record.ts';
import { longNight } from './support/long-night.ts';

const RUNS = 200;
const TIMES = 15;
const BIN = join(PACKAGE_ROOT, 'cli', 'pawl.js');

await using home = await mkdtempDisposable(join(tmpdir(), 'pawl-bench-'));
const store = await openStore(home.path);
for (let number = 0; number < RUNS; number++)
  await putJson(store, recordKeys(`run-${number}`).status, RunStatus.parse(await longNight(store, `run-${number}`, 0)));

function timeOf(args: string[]): number {
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env: { ...process.env, PAWL_HOME: home.path } });
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed: ${stderr}`);
  return performance.now() - began;
}

const cases: [string, string[], number?][] = [
  ['Node, doing nothing', ['--eval', '']],
  ['`pawl --help`', [BIN, '--help'], 150],
  [`\`pawl status\`, ${RUNS} runs`, [BIN, 'status'], 500],
  [`\`pawl inbox\`, ${RUNS} runs`, [BIN, 'inbox'], 500],
];
console.log(`| Command | Target | Median of ${TIMES} |\n|---|---|---|`);
for (const [name, args, target] of cases) {
  const millis = median(Array.from({ length: TIMES }, () => timeOf(args)));
  console.log(`| ${name} | ${target ? `under ${target} ms` : ''} | ${Math.round(millis)} ms |`);
  if (target && millis >= target) process.exitCode = 1;
}
