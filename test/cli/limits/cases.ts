// Each limit of docs/reference/limits.md, with an input far past it. bench/limits.ts tries all; the tests try the cheap ones.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { stringify } from 'yaml';
import { folder } from '../../support/files.ts';
import { accepts, prints, script } from '../../support/judges.ts';
import { commit, git, repository } from '../../support/pawl.ts';
import { entries, file, hollowFile, LINE, newFilesPatch, times } from './support.ts';

const LONG = 'x'.repeat(120_000);
const FITNESS = { command: { run: 'echo METRIC ms=1', metrics: { ms: { goal: 'min' } } } };
const AGENTS = { a: script('true') };

/** `prepare` makes the input, and gives the function that hands it to pawl. */
const row = (input, status, says, prepare) => ({ input, status, says, prepare, cheap: false });
const cheap = (one) => ({ ...one, cheap: true });

/** A `pawl` command. `args` may be a function that makes files first. */
const command = (input, status, says, args) =>
  row(input, status, says, (pawl) => {
    const words = typeof args === 'function' ? args(pawl) : args;
    return () => pawl.command(...words);
  });

const config = (input, says, content) =>
  command(`pawl.yaml: ${input}`, 2, says, () => [
    'scan',
    '--config',
    file(typeof content === 'string' ? content : stringify(content)),
  ]);

/** Nine aliases of nine aliases, twelve times over. */
const ALIAS_BOMB = `a0: &a0 [x]\n${times(12, (n) => `a${n + 1}: &a${n + 1} [${times(9, () => `*a${n}`)}]\n`).join('')}`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

const CONFIG = [
  cheap(command('pawl.yaml: 5 GB', 2, /larger than the limit of 200 kB/, () => ['scan', '--config', hollowFile(5e9)])),
  cheap(config('aliases that make 300 GB', /input:\d+: with its aliases .* limit of 200 kB/, ALIAS_BOMB)),
  cheap(config('an alias inside its own anchor', /input:1: with its aliases .* limit of 200 kB/, 'checks: &a [*a]')),
  cheap(config('60,000 aliases', /limit of 1000 aliases/, `goal: &a x\nchecks: [${times(60_000, () => '*a')}]`)),
  cheap(config('90,000 levels', /nests deeper than the limit of 20 levels/, `checks: ${nested(90_000)}`)),
  config(
    '25,000 unknown keys',
    /input:1: k0: there is no such key/,
    times(25_000, (n) => `k${n}:\n`)
      .join('')
      .replace(':', ': 1'),
  ),
  cheap(config('a command of 120,000 characters', /input:1: a text .* limit of 20000 characters/, { build: LONG })),
  config('a name of 120,000 characters', /a key .* limit of 200 characters/, `agents:\n  ? ${LONG}\n  : {}`),
  config('a path of 19,000 characters', /copy.0: .* limit of 1000 characters/, { copy: LONG.slice(0, 19_000) }),
  cheap(config('50,000 checks', /checks: .* limit of 100 items/, `checks: [${times(50_000, () => 'x')}]`)),
  config('20,000 globs', /scope.deny: .* limit of 500 items/, { scope: { deny: times(20_000, () => 'x') } }),
  cheap(config('a glob of 100 wildcards', /scope.deny.0: .* limit of 4 `\*`/, { scope: { deny: '*a'.repeat(100) } })),
  config('5,000 agents', /limit of 100 agents/, { agents: entries(5000, (n) => [`a${n}`, { kind: 'recipes' }]) }),
  config('1,000 fallbacks', /roles.builder: .* limit of 20 items/, {
    agents: AGENTS,
    roles: { builder: times(1000, () => 'a') },
  }),
  config('a panel of 1,000', /panel: .* limit of 16 items/, {
    agents: AGENTS,
    fusion: { rungs: [{ panel: times(1000, () => 'a') }] },
  }),
  config('1,000 rungs', /rungs: .* limit of 5 items/, {
    agents: AGENTS,
    fusion: { rungs: times(1000, () => ({ panel: 'a' })) },
  }),
  config('1,000 seats', /seats: .* limit of 16 items/, {
    agents: AGENTS,
    review: { seats: times(1000, () => ({ agent: 'a', lens: 'x' })) },
  }),
  config('5,000 pages', /pages: .* limit of 20 items/, {
    fitness: { lighthouse: { serve: '.', pages: times(5000, (n) => `/${n}`) } },
  }),
  config('1,000 journeys', /journeys: .* limit of 20 items/, {
    behaviour: { journeys: times(1000, (n) => `${n}.mjs`) },
  }),
  config('5,000 metrics', /at most 50 metrics/, {
    fitness: { command: { run: 'true', metrics: entries(5000, (n) => [`m${n}`, { goal: 'min' }]) } },
  }),
  config('10,000 hosts', /hosts: .* limit of 1000 hosts/, { scan: { hosts: entries(10_000, (n) => [`h${n}`, {}]) } }),
  config('a million samples', /samples.confirm: is above the limit of 40/, { fitness: { samples: { confirm: 1e6 } } }),
  config('32 panels of 16 at once', /parallel: .* 512 drafts at once, above the limit of 64/, {
    agents: { a: script('true'), b: script('false') },
    roles: { judge: 'b' },
    fusion: { asBuilder: true, rungs: [{ panel: times(16, () => 'a') }] },
    parallel: 32,
  }),
  config('a million candidates at once', /parallel: is above the limit of 32/, { parallel: 1e6 }),
  config('a diff of a terabyte allowed', /maxMegabytes: is above the limit of 100/, { scope: { maxMegabytes: 1e6 } }),
  config('a wait of 1,000 years', /approval.expires: .* 366d/, { approval: { expires: '1000y' } }),
];

const repeated = (amount, ...words) => times(amount, () => words).flat();

const ARGUMENTS = [
  cheap(
    command('A billion iterations', 2, /--iterations.* from 1 to 100000/, ['evolve', '--iterations', '1000000000']),
  ),
  cheap(command('A task of 120,000 characters', 2, /task: .* limit of 20000 characters/, ['fuse', LONG])),
  command('A hypothesis of 120,000 characters', 2, /hypothesis: .* limit of 20000 characters/, [
    'try',
    '--hypothesis',
    LONG,
  ]),
  command('A ref of 120,000 characters', 2, /ref: .* limit of 4096 characters/, ['review', '--ref', LONG]),
  command('A --repo of 120,000 characters', 2, /repo: .* limit of 4096 characters/, ['scan', '--repo', LONG]),
  command('An --id of 120,000 characters', 2, /--id .* up to 100/, ['scan', '--id', LONG]),
  cheap(
    command('The status of an id of 120,000 characters', 2, /id is longer than the limit of 200 characters/, [
      'status',
      LONG,
    ]),
  ),
  command('A hint of 120,000 characters', 2, /text: .* limit of 2000 characters/, ({ waiting }) => [
    'hint',
    waiting,
    LONG,
  ]),
  command('A reason of 120,000 characters', 2, /reason: .* limit of 2000 characters/, ({ waiting }) => [
    'reject',
    waiting,
    '--reason',
    LONG,
  ]),
  command('10,000 --observed files', 2, /observed: .* limit of 1000 items/, [
    'scan',
    ...repeated(10_000, '--observed', 'x'),
  ]),
  command('10,000 --findings files', 2, /findings: .* limit of 100 items/, [
    'scan',
    ...repeated(10_000, '--findings', 'x'),
  ]),
  command('A schedule with 10,000 --observed files', 2, /observed: .* limit of 1000 items/, [
    'schedule',
    'create',
    'scan',
    '--observed',
    ...repeated(10_000, 'x'),
  ]),
];

/** A project with a benchmark and two reviewers. */
const project = (more = {}) =>
  repository(
    { 'src/answer.txt': 'wrong\n' },
    {
      fitness: { ...FITNESS, samples: { baseline: 1 } },
      agents: { a: accepts('wrong'), b: accepts('wrong', 'abstain') },
      review: {
        seats: [
          { agent: 'a', lens: 'spec' },
          { agent: 'b', lens: 'security' },
        ],
      },
      ...more,
    },
  );

function withBranch(megabytes, more?) {
  const repo = project(more);
  git(repo, 'switch', '--create', 'large');
  commit(repo, { 'large.txt': Buffer.alloc(megabytes * 1e6, LINE) });
  git(repo, 'switch', 'main');
  return ['--repo', repo, '--ref', 'large'];
}

const drafted = (run) => [
  'try',
  '--hypothesis',
  'Anything',
  '--repo',
  project({ agents: { a: run }, roles: { builder: 'a' }, review: {} }),
];

const CHANGES = [
  command('A patch of 5 GB', 0, /scope.maxMegabytes allows \(5 MB\)/, () => [
    'try',
    '--repo',
    project(),
    '--patch',
    hollowFile(5e9),
  ]),
  command('A patch of 200 MB', 0, /scope.maxMegabytes allows \(5 MB\)/, () => [
    'try',
    '--repo',
    project(),
    '--patch',
    newFilesPatch(1, 2e6),
  ]),
  command('A patch of 5,000 files', 0, /5000 files; scope.maxFiles allows 200/, () => [
    'try',
    '--repo',
    project(),
    '--patch',
    newFilesPatch(5000, 1),
  ]),
  command('A ref of 200 MB to try', 0, /scope.maxMegabytes allows \(5 MB\)/, () => ['try', ...withBranch(200)]),
  command('A ref of 200 MB to review', 2, /scope.maxMegabytes allows \(5 MB\)/, () => ['review', ...withBranch(200)]),
  cheap(
    command('A ref of 2 MB to review, where 0.1 is allowed', 2, /scope.maxMegabytes allows \(0.1 MB\)/, () => [
      'review',
      ...withBranch(2, { scope: { maxMegabytes: 0.1 } }),
    ]),
  ),
  cheap(
    command('A ref to review at the end of a shallow clone', 2, /shallow clone lacks the commit before it/, () => {
      const [repo, clone] = [project(), folder()];
      commit(repo, { 'src/answer.txt': 'right\n' });
      git(clone, 'clone', '--depth=1', `file://${repo}`, '.');
      return ['review', '--repo', clone, '--ref', 'HEAD'];
    }),
  ),
  command('A patch of 4 MB before reviewers', 0, /too long to be shown whole/, () => [
    'review',
    '--repo',
    project(),
    '--patch',
    newFilesPatch(1, 40_000),
  ]),
  command('A draft of 300 MB', 0, /scope.maxMegabytes allows \(5 MB\)/, () =>
    drafted(script('yes | head -c 300000000 > large.txt')),
  ),
  cheap(
    command('A draft of CSS, 100,000 levels deep', 1, /a.css does not parse: it nests too deeply/, () => [
      'fuse',
      'Anything',
      '--repo',
      project({
        agents: { a: script(`yes 'a{' | head -n 100000 > a.css`), judge: prints({}) },
        roles: { judge: 'judge' },
        fusion: { rungs: [{ panel: 'a' }] },
        review: {},
      }),
    ]),
  ),
];

const votes = (content) => () => [
  'review',
  '--votes',
  file(typeof content === 'string' ? content : JSON.stringify(content)),
];
const vote = (n, citations) => ({
  reviewer: `reviewer${n}`,
  model: `model${n}`,
  lens: `lens${n}`,
  verdict: 'accept',
  evidence: times(citations, () => ({ path: 'README.md', line: 1, quote: 'A line' })),
});

const VOTES = [
  command('Votes: 5 GB', 2, /larger than the limit of 1 MB/, () => ['review', '--votes', hollowFile(5e9)]),
  command('Votes: 300,000', 2, /at most 100 votes/, votes(times(300_000, () => ({})))),
  cheap(command('Votes: 400,000 levels', 2, /at most 20 levels/, votes(nested(400_000)))),
  command('Votes: 5,000 citations each', 0, /more than the limit of 20/, votes(times(2, (n) => vote(n, 5000)))),
  cheap(
    command(
      'Votes: 100 with 20 citations each, the most there can be',
      0,
      / accepted\n/,
      votes(times(100, (n) => vote(n, 20))),
    ),
  ),
];

const scanOf = (files) => () => ['scan', '--repo', repository(files())];
const manyObjects = (amount) => file(`[${'{},'.repeat(amount)}{}]`);

const SCANS = [
  command('--observed: 5 GB', 2, /larger than \d+ MB/, () => ['scan', '--observed', hollowFile(5e9)]),
  command('--observed: 16 million rows', 2, /limit of \d+ objects/, () => ['scan', '--observed', manyObjects(16e6)]),
  command('--findings: 5 GB', 2, /larger than \d+ MB/, () => ['scan', '--findings', hollowFile(5e9)]),
  command('--findings: 400,000', 2, /limit of 10000 items/, () => ['scan', '--findings', manyObjects(4e5)]),
  command(
    'A scanned file of 100 MB',
    0,
    /a.md: it is larger than 1 MB/,
    scanOf(() => ({ 'a.md': Buffer.alloc(1e8, LINE) })),
  ),
  command(
    '300 MB of Markdown',
    1,
    /more than 100 MB of Markdown/,
    scanOf(() => entries(300, (n) => [`${n}.md`, Buffer.alloc(1e6, LINE)])),
  ),
  command(
    'Markdown, 100,000 levels deep',
    0,
    /a.md: it is nested too deeply/,
    scanOf(() => ({ 'a.md': `${'> '.repeat(1e5)}x` })),
  ),
  command(
    'Compose, 100,000 levels deep',
    0,
    /compose.yaml: .*nested too deeply/,
    scanOf(() => ({ 'compose.yaml': `services: ${nested(1e5)}` })),
  ),
  command(
    'Compose, aliases that make 300 GB',
    0,
    /1 service/,
    scanOf(() => ({ 'compose.yaml': `${ALIAS_BOMB}services: { a: { image: a, ports: *a12 } }` })),
  ),
  command(
    'Compose, 5,000 `extends` in a chain',
    0,
    /compose.yaml: .*50/,
    scanOf(() => ({
      'compose.yaml': stringify({
        services: entries(5000, (n) => [`s${n}`, n < 4999 ? { extends: `s${n + 1}` } : { image: 'a' }]),
      }),
    })),
  ),
];

const benchmark =
  (run, timeout = '1m') =>
  () => ['baseline', '--repo', project({ fitness: { command: { ...FITNESS.command, run, timeout } } })];

/** A body that states no length. It has an end, since fetch goes on reading one that it can no longer send. */
const streamed = (megabytes) => Readable.from(times(megabytes * 10, () => Buffer.alloc(100_000, 'x')));

const built = (build, confinement) => () => [
  'baseline',
  '--repo',
  project({ build: `${build}; sleep 100`, confinement }),
];

/** A builder whose model, on loopback, answers at length. */
async function floodedBuilder(pawl) {
  await using server = createServer((_request, response) => streamed(100).pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  return await pawl.command(...drafted({ kind: 'api', model: 'm', baseUrl }));
}

const PROGRAMS = [
  command(
    'A build that takes 300 MB, where 20 are allowed',
    1,
    /more than 20 MB of memory, the limit in/,
    built('x=$(yes | head -c 300000000)', { maxMemoryMb: 20 }),
  ),
  command(
    'A build that writes 200 MB, where 10 are allowed',
    1,
    /more than 10 MB to disk, the limit in/,
    built('head -c 200000000 /dev/zero > f', { maxDiskMb: 10 }),
  ),
  command(
    'A build of 90 processes, where 50 are allowed',
    1,
    /more than 50 processes and threads, the limit in/,
    built('for n in $(seq 90); do sleep 100 & done', { maxProcesses: 50 }),
  ),
  row("A model's response of 100 MB", 0, /8 Mi?B/, (pawl) => () => floodedBuilder(pawl)),
  command('A benchmark that prints lines without end', 1, /more than 16 MB/, benchmark(`yes ${LINE}`)),
  command('A benchmark that prints one line of 500 MB', 1, /1 MB on a line/, benchmark(`head -c 500000000 /dev/zero`)),
  command('A benchmark that never ends', 1, /longer than 1 s.*fitness.command.timeout/, benchmark('sleep 1000', '1s')),
  command('A build that prints without end', 1, /longer than stepTimeout allows/, () => [
    'baseline',
    '--repo',
    project({ build: 'yes', stepTimeout: '1s' }),
  ]),
  command('An agent that prints without end', 0, /no answer within 1s; raise the agent's timeout/, () =>
    drafted({ ...script('yes'), timeout: '1s' }),
  ),
  command('A reviewer whose reply is 1 GB', 0, /its reply is not JSON/, () => [
    'review',
    '--patch',
    newFilesPatch(1, 1),
    '--repo',
    project({ agents: { a: script('yes | head -c 1000000000'), b: accepts('wrong') } }),
  ]),
];

const sent = (input, status, says, send) => row(input, status, says, (pawl) => () => send(pawl, says));
const text = (megabytes) => 'x'.repeat(megabytes * 1e6);

const REQUESTS = [
  sent('Inbox: a form of 1 MB', 413, /up to 64 kB/, ({ web, waiting }) =>
    web(`runs/${waiting}/reject`, `reason=${text(1)}`),
  ),
  sent('Inbox: a form of 2 MB that states no length', 413, /up to 64 kB/, ({ web, waiting }) =>
    web(`runs/${waiting}/reject`, streamed(2)),
  ),
  cheap(
    sent('Inbox: a hint of 50,000 characters', 400, /limit of 2000 characters/, ({ web, waiting }) =>
      web(`runs/${waiting}/hint`, `text=${text(0.05)}`),
    ),
  ),
  cheap(
    sent('Inbox: a reason of 50,000 characters', 400, /limit of 2000 characters/, ({ web, waiting }) =>
      web(`runs/${waiting}/reject`, `subject=0000000&reason=${text(0.05)}`),
    ),
  ),
  cheap(
    sent('Inbox: a file name of 10,000 characters', 404, /There is nothing here/, ({ web }) =>
      web(`files/runs/${text(0.01)}.txt`),
    ),
  ),
  sent('Inbox: an address of 30,000 characters', 431, /Header Fields Too Large/, ({ web }) => web(text(0.03))),
  cheap(
    sent('API: a task of 10 MB', 'refused', /task: .* limit of 20000 characters/, ({ api, repo }) =>
      api((pawl) => pawl.start('fuse', { repo, task: text(10) })),
    ),
  ),
  sent('API: a reason of 10 MB', 'refused', /reason: .* limit of 2000 characters/, ({ api, waiting }) =>
    api((pawl) => pawl.reject(waiting, { reason: text(10) })),
  ),
  cheap(
    sent('Temporal: a repo of 1.9 MB as input', 'refused', /repo: .* limit of 4096 characters/, ({ start }) =>
      start('scan', { repo: text(1.9) }),
    ),
  ),
  cheap(
    sent('Temporal: an unknown key of 1.9 MB as input', 'refused', /Unrecognized key/, ({ start, repo }) =>
      start('scan', { repo, [text(1.9)]: 1 }),
    ),
  ),
  cheap(
    sent('Signal: a hint of 1 MB', 'ignored', /text: .* limit of 2000 characters/, ({ signal }, says) =>
      signal('hint', [{ text: text(1) }], says),
    ),
  ),
  cheap(
    sent('Signal: a reason of 1 MB', 'ignored', /reason: .* limit of 2000 characters/, ({ signal }, says) =>
      signal('approve', [{ reason: text(1) }], says),
    ),
  ),
  cheap(sent('Signal: 3 MB', 'refused', /size exceeds limit/i, ({ signal }) => signal('hint', [{ text: text(3) }]))),
  // Last, since the run notes no ignored signal after these.
  sent('Signal: 300 that mean nothing', 'ignored', /Further ones are ignored/, ({ signal }, says) =>
    signal(
      'nonsense',
      times(300, () => ({})),
      says,
    ),
  ),
];

export const CASES = [...CONFIG, ...ARGUMENTS, ...CHANGES, ...VOTES, ...SCANS, ...PROGRAMS, ...REQUESTS];
