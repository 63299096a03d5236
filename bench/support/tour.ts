import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { connect } from '../../client/index.ts';
import { RunStatus } from '../../domain/record.ts';
import { recordKeys, requireRecord } from '../../platform/runs/records.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { putJson, type Store } from '../../platform/store/store.ts';
import { writeReports } from '../../records/reports.ts';
import { entries, file, newFilesPatch, times } from '../../test/cli/limits/support.ts';
import { startFront, startGitea } from '../../test/forges/mocks.ts';
import { accepts, drafter, judgeFor, script, validator } from '../../test/support/judges.ts';
import { longNight } from '../../test/support/long-night.ts';
import { git, pawlAt, repository, until } from '../../test/support/pawl.ts';
import { inboxAddress } from '../../web/address.ts';
import { homelab } from './homelab.ts';

/** Times `work` as the row `name`. What changes nothing is repeated, for its median. */
export type Stopwatch = (name: string, size: string, work: () => unknown, repeats?: number) => Promise<void>;

const REPEATS = 5;

/** The small size of each input. */
const SIZES = {
  files: 500,
  'changed files': 20,
  candidates: 3,
  drafts: 1,
  seats: 1,
  votes: 10,
  services: 100,
  proposals: 2,
  schedules: 2,
  'stored runs': 200,
  'stored candidates': 100,
};

/** Each candidate is faster than the one before. */
const LOOP = {
  fitness: { command: { run: 'echo METRIC ms=$(cat value)', metrics: { ms: { goal: 'min', tolerance: 1 } } } },
  agents: { quick: script('echo $((1000 - 10 * PAWL_CANDIDATE)) > value') },
  roles: { builder: ['quick'] },
  parallel: 1,
};

const sources = (amount: number) =>
  entries(amount, (n) => [`src/${n % 50}/${n}.js`, `export const n = ${n};\n`.repeat(50)]);

async function openStage(scale: number, time: Stopwatch) {
  await using stack = new AsyncDisposableStack();
  const gitea = stack.adopt(await startGitea(), ({ stop }) => stop());
  const forge = stack.adopt(await startFront(gitea), ({ stop }) => void stop());
  const { NODE_OPTIONS } = process.env;
  const pawl = pawlAt({ NODE_OPTIONS, PAWL_ALLOW_PUBLISH: '1', GH_ENTERPRISE_TOKEN: gitea.token });
  const service = stack.use(await pawl.up(['up', '--port', '0']));
  const api = stack.use(await connect({ home: pawl.home }));
  const owned = stack.move();

  type Dimension = keyof typeof SIZES;
  const row = (name: string, dimension: Dimension | undefined, work: () => unknown, repeats?: number) =>
    time(name, dimension ? `${dimension}: ${SIZES[dimension]}` : '', work, repeats);

  /** A command that gives another result than the expected one would be timed for something else. */
  async function run(args: string[], expected = /(?:)/) {
    const { exitCode, all } = await pawl.run(args, { all: true });
    assert(exitCode === 0 && expected.test(all), `pawl ${args.join(' ')} ended with ${exitCode}:\n${all}`);
  }

  return {
    ...{ pawl, service, api, gitea, forge, row, run },
    size: (dimension: Dimension) => SIZES[dimension] * scale,
    command: (name: string, dimension: Dimension | undefined, args: string[], expected?: RegExp, repeats?: number) =>
      row(`\`pawl ${name}\``, dimension, () => run(args, expected), repeats),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
type Stage = Awaited<ReturnType<typeof openStage>>;

async function setUp({ api, row, command, run, size }: Stage) {
  // The worker loads much on first use, which is not the cost of whichever row comes first.
  const repo = repository({ value: '1000\n' }, LOOP);
  await api.result(await until(() => api.start('evolve', { repo, iterations: 1 })));
  await run(['scan', '--repo', repo]);

  await row('Node, doing nothing', undefined, () => execFileSync(process.execPath, ['--eval', '']), REPEATS);
  await command('--help', undefined, ['--help'], /Usage/, REPEATS);
  await command('init', 'files', ['init', '--repo', repository({ ...sources(size('files')), 'index.html': '' })]);
}

/** From a first look at a repository to a draft pull request. Resolves to that repository. */
async function loop({ gitea, forge, command, size }: Stage) {
  const repo = repository({ ...sources(size('files')), value: '1000\n' }, { ...LOOP, publish: { forge: 'github' } });
  await gitea.call('POST', '/user/repos', { name: 'site', private: true, default_branch: 'main' });
  git(repo, 'remote', 'add', 'origin', `${forge.url}/lab/site.git`);
  git(repo, 'push', `http://lab:${gitea.token}@127.0.0.1:${gitea.port}/lab/site.git`, 'main');
  const faster = file('--- a/value\n+++ b/value\n@@ -1 +1 @@\n-1000\n+500\n');

  await command('doctor', 'files', ['doctor', '--repo', repo]);
  await command('baseline', 'files', ['baseline', '--repo', repo], /ms 1,?000/);
  await command('try', 'files', ['try', '--repo', repo, '--patch', faster, '--id', 'approved'], /1 kept/);
  await command('evolve', 'files', ['evolve', '--repo', repo, '--iterations', '3', '--id', 'applied'], /3 kept/);
  await command('approve', 'files', ['approve', 'approved']);
  await command('approve --apply', 'files', ['approve', 'applied', '--apply'], /pawl\/applied/);
  await command('publish', 'files', ['publish', 'applied'], /github.invalid\/pull/);

  const small = ['--repo', repository({ value: '1000\n' }, LOOP)];
  await command(
    'try',
    'changed files',
    ['try', ...small, '--patch', newFilesPatch(size('changed files'), 50)],
    /1 discarded/,
  );
  const amount = size('candidates');
  await command(
    'evolve',
    'candidates',
    ['evolve', ...small, '--iterations', `${amount}`, '--id', 'rejected'],
    new RegExp(`${amount} kept`),
  );
  await command('reject', 'candidates', ['reject', 'rejected']);
  return repo;
}

async function judging({ command, size }: Stage) {
  const drafters = entries(size('drafts'), (n) => [`drafter${n}`, drafter(`right ${n}`)]);
  const reviewers = entries(size('seats'), (n) => [`reviewer${n}`, { ...accepts('wrong'), model: `model${n}` }]);
  const files = { 'src/answer.txt': 'wrong\n' };
  const fused = repository(files, {
    agents: { ...drafters, judge: judgeFor('^+right 0'), validator },
    roles: { judge: 'judge', validator: 'validator' },
    fusion: { rungs: [{ panel: Object.keys(drafters) }], test: 'grep -q right src/answer.txt', live: 'true' },
  });
  await command('fuse', 'drafts', ['fuse', 'Put it right', '--repo', fused], /succeeded/);

  const seats = Object.keys(reviewers).map((agent) => ({ agent, lens: agent }));
  const review = ['review', '--repo', repository(files, { agents: reviewers, review: { seats } })];
  await command('review', 'seats', [...review, '--patch', newFilesPatch(20, 50)], /reviewer0\): accept/);
  const evidence = times(20, () => ({ path: 'src/answer.txt', line: 1, quote: 'wrong' }));
  const votes = times(size('votes'), (n) => ({
    reviewer: `r${n}`,
    model: `m${n}`,
    lens: `l${n}`,
    verdict: 'accept',
    evidence,
  }));
  await command('review --votes', 'votes', [...review, '--votes', file(JSON.stringify(votes))], / accepted\n/);
}

async function scans({ command, run, size }: Stage) {
  const { files, listing } = homelab(size('services'));
  const observed = ['--observed', `nas=${file(listing('running'))}`];
  await command('scan', 'services', ['scan', '--repo', repository(files), ...observed], /1 proposal /);

  const repo = repository(entries(size('proposals'), (n) => [`${n}.md`, `Note ${n}\n`]));
  const findings = times(size('proposals'), (n) => ({
    type: 'documentation',
    subject: `note ${n}`,
    citations: [{ path: `${n}.md`, line: 1, quote: `Note ${n}` }],
  }));
  const queue = ['scan', '--queue', '--repo', repo, '--findings', file(JSON.stringify(findings))];
  await command('scan --queue', 'proposals', queue, new RegExp(`${findings.length} proposals`));

  const create = (id: string) => ['schedule', 'create', 'scan', '--repo', repo, '--id', id];
  for (let number = 1; number < size('schedules'); number++) await run(create(`scan-${number}`));
  await command('schedule create', 'schedules', create('last'));
  await command('schedule list', 'schedules', ['schedule', 'list'], /scan-1 /);
  await command('schedule remove', 'schedules', ['schedule', 'remove', 'last']);
}

/** A made-up run that ended long ago. */
async function storeRun(store: Store, id: string, length: number) {
  const { candidates, events, baseline, total, ...rest } = await longNight(store, id, length);
  const status = RunStatus.parse({ ...rest, updatedAt: '2020-01-01T00:00:00.000Z' });
  const pages = [
    { findings: { baseline, total }, candidates: [], events: [] },
    ...candidates.map((candidate, n) => ({ findings: {}, candidates: [candidate], events: [events[n]] })),
  ];
  await putJson(store, recordKeys(id).status, status);
  for (const [number, page] of pages.entries())
    await putJson(store, recordKeys(id).page(number), { ...page, number, status });
}

async function reading({ pawl, api, row, command, size }: Stage) {
  const store = folderStore(join(pawl.home, 'store'));
  await storeRun(store, 'long', size('stored candidates'));
  await writeReports(store, await requireRecord(store, 'long'));
  for (let number = 0; number < size('stored runs'); number++) await storeRun(store, `old-${number}`, 0);
  const inbox = await inboxAddress(pawl.home);
  const page = (path: string) => async () => assert.match(await (await fetch(inbox + path)).text(), /long|applied/);

  await command('status', 'stored runs', ['status'], /older ones/, REPEATS);
  await command('inbox', 'stored runs', ['inbox'], /WAITING/, REPEATS);
  await command('status ID', 'stored candidates', ['status', 'long'], /kept/, REPEATS);
  await command('report', 'stored candidates', ['report', 'long'], /Made-up change/, REPEATS);
  await row('The inbox', 'stored runs', page(''), REPEATS);
  await row("The inbox's refresh", 'stored runs', page('live'), REPEATS);
  await row("A run's page", 'stored candidates', page('runs/long/'), REPEATS);
  await row('API: `runs`', 'stored runs', () => api.runs(), REPEATS);
  await row('API: `inbox`', 'stored runs', () => api.inbox(), REPEATS);
  await row('API: `record`', 'stored candidates', () => api.record('long'), REPEATS);
}

async function steering({ pawl, api, row, command }: Stage) {
  const repo = repository({ value: '1000\n' }, LOOP);
  const start = (id: string) => api.start('evolve', { repo, iterations: 1 }, { id });
  await row('API: `start`, `result`', 'stored runs', async () => api.result(await start('by-api')));
  await row('API: `approve`', 'stored runs', () => api.approve('by-api', { apply: true }));

  const { approval } = await api.result(await start('by-form'));
  const inbox = new URL((await inboxAddress(pawl.home)) ?? '');
  await row('Reject in the inbox, and its next page', 'stored runs', async () => {
    const form = {
      method: 'POST',
      headers: { origin: inbox.origin },
      body: new URLSearchParams({ subject: approval?.subject ?? '' }),
    };
    assert.match(await (await fetch(`${inbox}runs/by-form/reject`, form)).text(), /by-form is rejected/);
  });

  // Both wait, so that no work of theirs is timed with the commands.
  for (const id of ['resumed', 'cancelled']) {
    await api.pause(await start(id));
    await until(async () => assert.equal((await api.record(id)).phase, 'paused'));
  }
  await command('pause', 'stored runs', ['pause', 'resumed']);
  await command('hint', 'stored runs', ['hint', 'resumed', 'Try the fonts']);
  await command('resume', 'stored runs', ['resume', 'resumed'], /1 kept/);
  await command('cancel', 'stored runs', ['cancel', 'cancelled'], /cancelled/);
  await command('gc', 'stored runs', ['gc'], /old-\d/);
}

/** Uses each part of pawl once, with inputs of `scale` times their small size. */
export async function tour(scale: number, time: Stopwatch) {
  await using stage = await openStage(scale, time);
  await setUp(stage);
  const repo = await loop(stage);
  for (const part of [judging, scans, reading, steering]) await part(stage);

  // The server stops with the last of its users.
  await stage.api.close();
  await stage.service.stop();
  await stage.row('`pawl baseline`, without `pawl up`', 'files', () => stage.run(['baseline', '--repo', repo]));
}
