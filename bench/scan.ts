// How long the real `pawl scan` takes, how that grows, and what a dead host costs the reader.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ScanResult } from '../domain/proposals/proposal.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../platform/git/git.ts';
import { writeFiles } from '../test/support/files.ts';
import { homelab } from './support/homelab.ts';

const RUNS = 3;
const PAWL = join(PACKAGE_ROOT, 'cli', 'pawl.js');
const scratch = mkdtempSync(join(tmpdir(), 'pawl-bench-'));
const env = { ...process.env, PAWL_HOME: join(scratch, 'home') };

/** Makes a repository, and returns a whole `pawl scan` of it. */
async function scanOf(services: number, state: string) {
  const { files, listing } = homelab(services);
  const dir = mkdtempSync(join(scratch, 'lab-'));
  const git = gitIn(writeFiles(join(dir, 'repo'), files), WITHOUT_USER_CONFIG);
  for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Start']]) await git.text(args);
  writeFiles(dir, { 'nas.json': listing(state) });
  const args = [PAWL, 'scan', '--repo', 'repo', '--observed', 'nas.json', '--json'];
  return () => {
    const began = performance.now();
    const record = execFileSync(process.execPath, args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' });
    const seconds = (performance.now() - began) / 1000;
    const { read, proposals } = ScanResult.parse(JSON.parse(record));
    assert.equal(read.services, services);
    return { seconds, proposals };
  };
}

async function medianSeconds(services: number) {
  const runs = Array.from({ length: RUNS }, await scanOf(services, 'running'));
  for (const { proposals } of runs)
    assert.deepEqual(
      proposals.map(({ subject }) => subject),
      ['postgres version'],
    );
  return runs.map(({ seconds }) => seconds).sort((a, b) => a - b)[Math.floor(RUNS / 2)] ?? Number.NaN;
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
  const dead = (await scanOf(100, 'dead'))().proposals.filter(({ type }) => type === 'reconciliation');
  const small = await medianSeconds(325);
  const large = await medianSeconds(3250);
  const served = await whileUp(() => medianSeconds(325));
  console.log(`| Measure | Target | Result |
|---|---|---|
| \`pawl scan\` of 325 services, median of ${RUNS} | under 3 s | ${small.toFixed(2)} s |
| The same, with \`pawl up\` running | under 3 s | ${served.toFixed(2)} s |
| 3,250 services, without it | at most 12x | ${(large / small).toFixed(1)}x (${large.toFixed(1)} s) |
| Proposals for 100 services on one dead host | 1 | ${dead.length} |`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
