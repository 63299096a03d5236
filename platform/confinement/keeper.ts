/** Runs a step where no namespace ends its processes, and ends them when it exits or when pawl lets go of descriptor 3. */

import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { unlessThrown } from '../errors.ts';

const MOST_SWEEPS = 20;

/** A daemon leaves the step's process group, but takes this variable along. */
const mark = randomUUID();

function marked(): number[] {
  const pids =
    process.platform === 'linux'
      ? readdirSync('/proc').filter((pid) => unlessThrown(() => readFileSync(`/proc/${pid}/environ`).includes(mark)))
      : execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
          .split('\n')
          .filter((line) => line.includes(mark));
  return pids.map((pid) => Number.parseInt(pid, 10));
}

const [program = '', ...args] = process.argv.slice(2);
const step = spawn(program, args, { stdio: 'inherit', detached: true, env: { ...process.env, PAWL_STEP: mark } });

function end(status: number | null) {
  let pids = step.pid ? [-step.pid] : [];
  for (let sweep = 0; pids.length > 0 && sweep < MOST_SWEEPS; sweep++) {
    for (const pid of pids) unlessThrown(() => process.kill(pid, 'SIGKILL'));
    pids = marked();
  }
  process.exit(status);
}

step.on('exit', (code, signal) => end(signal ? 128 + constants.signals[signal] : code));
new Socket({ fd: 3 })
  .on('error', () => {})
  .on('close', () => end(1))
  .resume();
