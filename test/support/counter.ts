import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from './pawl.ts';

/** Enough for a metric without noise. Each sample starts a sandbox. */
export const FEW_SAMPLES = { baseline: 3, total: 4 };

/**
 * A project whose one metric is the number in `src/value`. Its builder runs `steps[n - 1]` for candidate n, with the
 * prompt in `$prompt`.
 */
export const counter = (steps = [], config = {}, files = {}) =>
  repository(
    {
      'src/value': '100\n',
      'bench.sh': 'echo "METRIC ms=$(cat src/value)"\n',
      'agent.sh': `#!/bin/sh\nprompt=$(cat)\ncase $PAWL_CANDIDATE in\n${steps.map((step, index) => `${index + 1}) ${step}\n;;\n`).join('')}esac\n`,
      ...files,
    },
    {
      fitness: {
        command: { run: 'sh bench.sh', metrics: { ms: { goal: 'min', tolerance: 1 } } },
        samples: FEW_SAMPLES,
      },
      agents: { scripted: { kind: 'command', run: './agent.sh' } },
      roles: { builder: ['scripted'] },
      parallel: 1,
      ...config,
    },
  );

export const set = (value) => `echo ${value} > src/value`;

export const verdicts = (record) => record.candidates.map(({ verdict, reason }) => `${verdict} ${reason.code}`);

export const messages = (record, code) =>
  record.events.filter((event) => event.code === code).map(({ message }) => message);

/** Every name, mode, time and byte below a folder. */
export function digest(dir) {
  const hash = createHash('sha256');
  for (const name of readdirSync(dir, { recursive: true }).map(String).sort()) {
    const stat = lstatSync(join(dir, name));
    hash.update(`${name} ${stat.mode} ${stat.mtimeMs}`);
    if (stat.isFile()) hash.update(readFileSync(join(dir, name)));
  }
  return hash.digest('hex');
}

export const processesWith = (text) =>
  execFileSync('ps', ['-ww', '-eo', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text));

/** A `sleep` that no other process has in its command line. */
export const markedSleep = () => `sleep 300.${process.pid}${process.hrtime.bigint() % 1_000_000n}`;

/** Sends a signal that does nothing, until the history is so long that the loop will continue as new. */
export async function fillHistory(handle, signal) {
  while ((await handle.describe()).historyLength <= 2000)
    await Promise.all(Array.from({ length: 20 }, () => handle.signal(signal)));
}
