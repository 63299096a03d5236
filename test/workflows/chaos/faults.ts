import { globSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pawlProcesses, signalAll } from './processes.ts';

const matching = (test) => pawlProcesses().filter(test);
const isSandbox = ({ args }) => /^\S*bwrap /.test(args);

function fill(dir) {
  const { bavail, bsize } = statfsSync(dir);
  const path = join(dir, '.filler');
  try {
    writeFileSync(path, Buffer.alloc(bavail * bsize + 1e6));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
  return { [Symbol.dispose]: () => rmSync(path, { force: true }) };
}

/** How many finished calls of agents the store knows of. */
export function storedAnswers(home) {
  const calls = globSync(join(home, 'store/runs/*/{candidates/*/call-*,judging/*}.json')).filter((path) => {
    try {
      return !JSON.parse(readFileSync(path, 'utf8')).transient;
    } catch {
      return false;
    }
  });
  return new Set(calls.map((path) => path.replace('.answer.', '.'))).size;
}

/**
 * Each does its harm, and resolves to false if there is nothing to harm just now. `chance` is the fault's own number
 * from 0 to 1, which picks a variant or a length.
 */
export const FAULTS = {
  worker: ({ user }) => signalAll(user.workers(), 'SIGKILL'),

  /** The worker, just after it has stored an agent's answer, and so before Temporal knows. */
  async answered({ user, agents }) {
    const known = storedAnswers(user.home);
    if (agents.calls().length <= known) return false;
    for (let looks = 0; looks < 200; looks++, await sleep(2))
      if (storedAnswers(user.home) > known) return signalAll(user.workers(), 'SIGKILL');
    return false;
  },

  server({ chance }) {
    const victims = chance < 0.5 ? /server start-dev/ : /server start-dev|workers\/keeper/;
    return signalAll(
      matching(({ args }) => victims.test(args)),
      'SIGKILL',
    );
  },

  /** Every process at once. */
  machine() {
    // Stopped first, so that none starts another or tidies up.
    for (let round = 0; round < 2; round++) signalAll(pawlProcesses(), 'SIGSTOP');
    return signalAll(pawlProcesses(), 'SIGKILL');
  },

  /** The agent's program, or the sandbox around it. */
  agent({ chance }) {
    const agents = matching(({ env }) => /(^|\0)(PAWL_ROLE|CODEX_HOME)=/.test(env));
    return signalAll(
      agents.filter((each) => isSandbox(each) === chance < 0.5),
      'SIGKILL',
    );
  },

  /** Chromium, or the process that runs Lighthouse. */
  browser({ chance }) {
    const victims = chance < 0.7 ? /^(?!.*--type=).*--user-data-dir=/ : /lighthouse\/child/;
    return signalAll(
      matching(({ args }) => victims.test(args)),
      'SIGKILL',
    );
  },

  /** For up to 20 seconds. Whether more than the store lies on that disk is the trial's choice. */
  async disk({ chance, user }) {
    using _filler = fill(join(user.home, 'store'));
    await sleep(1000 + 19_000 * chance ** 2);
    return true;
  },

  /** The answer under way is cut off, and so is each one for up to three seconds. */
  async model({ chance, agents: { model } }) {
    if (!model.isAnswering()) return false;
    await model.cutFor(500 + 2500 * chance);
    return true;
  },

  /** Longer than it takes Temporal to give a step up. */
  async sleep() {
    if (!signalAll(pawlProcesses(), 'SIGSTOP')) return false;
    signalAll(pawlProcesses(), 'SIGSTOP');
    await sleep(18_000);
    return signalAll(pawlProcesses(), 'SIGCONT');
  },
};
