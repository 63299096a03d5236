// How long the real `pawl scan` takes, how that grows, and what a dead host costs the reader.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { sum } from '../domain/lists.ts';
import { ScanResult } from '../domain/proposals/proposal.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../platform/git/git.ts';
import { writeFiles } from '../test/support/files.ts';
import { homelab } from './support/homelab.ts';

const RUNS = 3;
const PAWL = join(PACKAGE_ROOT, 'cli', 'pawl.js');
const scratch = mkdtempSync(join(tmpdir(), 'pawl-bench-'));
const env = { ...process.env, PAWL_HOME: join(scratch, 'home') };

async function labOf(services: number, state: string, docs?: number) {
  const { files, listing } = homelab(services, docs);
  const dir = mkdtempSync(join(scratch, 'lab-'));
  const git = gitIn(writeFiles(join(dir, 'repo'), files), WITHOUT_USER_CONFIG);
  for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Start']]) await git.text(args);
  return writeFiles(dir, { 'nas.json': listing(state) });
}

/** A whole `pawl scan`. Bash's `time` also counts the CPU of git and Temporal, which other load moves less than the clock. */
function scanIn(dir: string) {
  const scan = [process.execPath, PAWL, 'scan', '--repo', 'repo', '--observed', 'nas.json', '--json'];
  const { stdout, stderr } = execaSync('bash', ['-c', 'TIMEFORMAT="%R %U %S"; time "$@"', 'bash', ...scan], {
    cwd: dir,
    env,
  });
  const [seconds = Number.NaN, ...cpu] = stderr.split('\n').at(-1)?.split(' ').map(Number) ?? [];
  return { seconds, cpu: sum(cpu), ...ScanResult.parse(JSON.parse(stdout)) };
}

/** The median run on as many docs as services. */
async function medianRun(services: number) {
  const dir = await labOf(services, 'running', services);
  const runs = Array.from({ length: RUNS }, () => scanIn(dir));
  for (const { read, proposals } of runs)
    assert.deepEqual(
      [read.services, read.documents, proposals.map(({ subject }) => subject)],
      [services, services, ['postgres version']],
    );
  const median = (values: number[]) => values.sort((a, b) => a - b)[Math.floor(RUNS / 2)] ?? Number.NaN;
  return { seconds: median(runs.map(({ seconds }) => seconds)), cpu: median(runs.map(({ cpu }) => cpu)) };
}

/** Without `pawl up`, each scan starts and stops its own Temporal and worker. */
async function whileUp<Value>(work: () => Promise<Value>): Promise<Value> {
  const up = execa(process.execPath, [PAWL, 'up'], { env, all: true, reject: false });
  const ready = new Promise((resolve) =>
    up.all.on('data', (chunk) => String(chunk).includes('pawl is ready') && resolve(true)),
  );
  try {
    assert.equal(await Promise.race([ready, up.then(({ all }) => all)]), true);
    return await work();
  } finally {
    up.kill();
    await up;
  }
}

try {
  // First, so that it pays for setting up the state folder.
  const dead = scanIn(await labOf(100, 'dead')).proposals.filter(({ type }) => type === 'reconciliation');
  const small = await medianRun(300);
  const large = await medianRun(3000);
  const served = await whileUp(() => medianRun(300));
  const growth = (of: 'seconds' | 'cpu') =>
    `${(large[of] / small[of]).toFixed(1)}x (${large[of].toFixed(1)} s against ${small[of].toFixed(1)} s)`;
  console.log(`| Measure | Target | Result |
|---|---|---|
| \`pawl scan\` of 300 services and 300 docs, median of ${RUNS} | under 3 s | ${small.seconds.toFixed(2)} s |
| The same, with \`pawl up\` running | under 3 s | ${served.seconds.toFixed(2)} s |
| 3,000 services and 3,000 docs, without it | under 10x | ${growth('seconds')} |
| The same, in CPU time | under 10x | ${growth('cpu')} |
| Proposals for 100 services on one dead host | 1 | ${dead.length} |`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
