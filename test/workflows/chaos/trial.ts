// Plays one scenario, in a namespace of its own, while its faults strike. It reads the trial from its argument, and
// prints what came of it.
import { spawnSync } from 'node:child_process';
import { existsSync, globSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findTool } from '../../../platform/tools.ts';
import { git } from '../../support/pawl.ts';
import { startAgents } from './agents.ts';
import { FAULTS, storedAnswers } from './faults.ts';
import { pawlProcesses, ports } from './processes.ts';
import { SCENARIOS } from './scenarios.ts';
import { userOf } from './user.ts';

const { scenario: name, standing, faults, home } = JSON.parse(process.argv[2]);
const scenario = SCENARIOS[name];
const LONGEST_STALL_MS = 150_000;
const began = Date.now();
const log = (text) => console.error(`[${((Date.now() - began) / 1000).toFixed(1)}] ${text.trim()}`);

/** How far the scenario has come, whatever the machine's speed: the store only grows. */
function progress() {
  try {
    return readdirSync(join(home, 'store'), { recursive: true }).length;
  } catch {
    return 0;
  }
}

/** Strikes each fault at its point, or as soon after it as there is something to hit. */
async function strike(world, isOver) {
  const struck = [];
  const waiting = [...faults];
  while (waiting.length > 0 && !isOver()) {
    await sleep(15);
    const now = progress();
    for (const fault of waiting.filter(({ point }) => point <= now)) {
      if (!fault.due) await sleep(fault.delayMs);
      fault.due = true;
      const at = Date.now();
      if (isOver() || !(await FAULTS[fault.kind]({ ...world, chance: fault.chance }))) continue;
      log(`FAULT ${JSON.stringify(fault)}, from ${((at - began) / 1000).toFixed(1)}`);
      struck.push({
        kind: fault.kind,
        at,
        until: Date.now(),
        unstored: world.agents.calls().length - storedAnswers(home),
      });
      waiting.splice(waiting.indexOf(fault), 1);
      break;
    }
  }
  return struck;
}

const ONCE_ONLY = ['baseline', 'kept', 'discarded', 'escalated', 'dropped', 'approved', 'rejected', 'applied', 'total'];

/** All that a person gets, without ids, times and hashes. */
async function resultOf(user, repo, forge) {
  const runs = [];
  for (const { id, workflow } of await user.read('status')) {
    const { outcome, phase, approval, candidates, events } = await user.read('status', id);
    const run = [workflow, outcome, phase, approval?.state, approval?.branch && 'with a branch'];
    const verdicts = candidates.map(({ agent, verdict, reason }) => `${agent} ${verdict} ${reason.code}`);
    const codes = events.map(({ code }) => code).filter((code) => ONCE_ONLY.includes(code));
    runs.push([run.filter(Boolean).join(' '), ...verdicts, codes.sort().join(' ')].join('; '));
  }
  const branches = git(repo, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
  const contentOf = (branch) =>
    branch === 'pawl/tasks'
      ? git(repo, 'show', 'pawl/tasks:.pawl/tasks.md').match(/^- \[ \]/gm).length
      : git(repo, 'diff', '--raw', 'main', branch);
  return {
    // A `publish` that is killed before it prints its id is typed again, and finds the same pull request.
    runs: runs.filter((run, index) => !run.startsWith('publish') || runs.indexOf(run) === index).sort(),
    branches: branches.map((branch) => [branch, git(repo, 'rev-list', '--count', branch), contentOf(branch)]),
    workTree: git(repo, 'status', '--porcelain'),
    forge: await forge?.(),
  };
}

const namesIn = (dir) => (existsSync(dir) ? readdirSync(dir) : []);

function leftovers(repo, harnessPorts) {
  return [
    ...pawlProcesses().map(({ args }) => `process ${args.slice(0, 200)}`),
    ...ports().flatMap((port) => (harnessPorts.includes(port) ? [] : `port ${port}`)),
    ...namesIn(join(home, 'work')).map((dir) => `checkout ${dir}`),
    ...namesIn(tmpdir()).flatMap((dir) => (/^pawl-(?!gitea)/.test(dir) ? `temp folder ${dir}` : [])),
    ...globSync('.git/**/*.lock', { cwd: repo }).map((path) => `lock ${path}`),
  ];
}

/** Says what the server and the workflows are doing, and gives up, when nothing has moved for minutes. */
function watchForStall() {
  let last = { points: -1, at: 0 };
  return setInterval(() => {
    if (progress() !== last.points) last = { points: progress(), at: Date.now() };
    if (Date.now() - last.at < LONGEST_STALL_MS) return;
    const script = `tail -n 5 "$0"; for id in $(ls "$1"); do "$2" workflow describe --workflow-id "$id" --command-timeout 5s; done`;
    const args = [join(home, 'temporal/server.log'), join(home, 'store/runs'), findTool('temporal')];
    const { stdout, stderr } = spawnSync('sh', ['-c', script, ...args], {
      encoding: 'utf8',
      env: { ...process.env, HOME: tmpdir() },
    });
    log(
      `STALLED\n${stdout}${stderr}\n${pawlProcesses()
        .map((each) => each.args.slice(0, 200))
        .join('\n')}`,
    );
    process.exit(1);
  }, 5000);
}

async function main() {
  await using stack = new AsyncDisposableStack();
  const agents = stack.use(await startAgents());
  const { repo, env, forge } = await scenario.prepare(agents, stack);
  const harnessPorts = ports();
  const user = stack.use(userOf({ ...env, PAWL_HOME: home }, { standing: scenario.standing ?? standing, log }));

  let isOver = false;
  stack.use(watchForStall());
  const striking = strike({ user, agents }, () => isOver);
  await scenario.play(user, repo).finally(() => (isOver = true));
  const struck = await striking;
  await user.settle();
  const result = await resultOf(user, repo, forge);
  await user[Symbol.asyncDispose]();

  // What a killed command started notices that within a second or two.
  for (let looks = 0; looks < 300 && leftovers(repo, harnessPorts).length > 0; looks++) await sleep(200);
  return {
    result,
    struck,
    failures: user.failures(),
    calls: agents.calls(),
    points: progress(),
    leftovers: leftovers(repo, harnessPorts),
  };
}

console.log(JSON.stringify(await main()));
