/** How far do recipes alone take real sites? `node bench/recipes.ts [SITE...] [--rounds N] [--keep]` */
import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import type { Throttling } from '../domain/measurement/results.ts';
import type { Values } from '../domain/measurement/samples.ts';
import { median } from '../domain/measurement/statistics.ts';
import type { RunRecord } from '../domain/record.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../platform/git/git.ts';
import { CATEGORIES } from '../targets/site/lighthouse/presets.ts';
import { serveWithCaddy } from './support/caddy.ts';
import { realSite, SITES } from './support/sites.ts';
import { stockTools } from './support/stock.ts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, keep: { type: 'boolean' } },
});
const names = (positionals.length > 0 ? positionals : Object.keys(SITES)) as (keyof typeof SITES)[];
const unknown = names.find((name) => !Object.hasOwn(SITES, name));
if (unknown) throw new Error(`No site is named ${unknown}; there are: ${Object.keys(SITES).join(', ')}`);

await using stock = await stockTools();

/** Every name and byte below a folder, `.git` included. */
async function digest(dir: string) {
  const hash = createHash('sha256');
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    hash.update(`${path}\0`).update(entry.isFile() ? await readFile(path) : '');
  }
  return hash.digest('hex');
}

/** As a user would: `init`, then `evolve`. */
async function evolve(repo: string, page: string, home: string) {
  const env = { PAWL_HOME: home, PAWL_OFFLINE: '1', TEMPORAL_ADDRESS: undefined };
  const pawl = (...args: string[]) =>
    execa(process.execPath, [join(PACKAGE_ROOT, 'cli/pawl.js'), ...args], { cwd: repo, env, stderr: 'inherit' });
  const git = gitIn(repo, WITHOUT_USER_CONFIG);
  await git.text(['init', '--initial-branch=main']);
  await git.text(['add', '--all', '--force']);
  await git.text(['commit', '--message=Add the site']);

  await pawl('init', ...(page === '/' ? [] : ['--page', page]));

  const before = await digest(repo);
  const began = performance.now();
  const record: RunRecord = JSON.parse((await pawl('evolve', '--json')).stdout);
  return { record, minutes: (performance.now() - began) / 60_000, untouched: before === (await digest(repo)) };
}

/** The median of each category for each folder, by the stock command on Caddy. The folders take turns. */
async function stockScores(dirs: string[], page: string, throttling: Throttling | undefined) {
  const results = new Map(dirs.map((dir) => [dir, [] as Values[]]));
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [dir, list] of results) {
      await using server = await serveWithCaddy(dir);
      list.push(await stock.sample(server.origin + page, throttling));
    }
  }
  const medianOf = (dir: string, id: string) => median(results.get(dir)?.flatMap((values) => values[id] ?? []) ?? []);
  const both = (id: string) => dirs.map((dir) => medianOf(dir, id)) as [number, number];
  return { scores: CATEGORIES.map(both), bytes: both('bytes') };
}

async function measure(name: keyof typeof SITES) {
  const { dir: repo, page } = await realSite(name);
  const scratch = await mkdtemp(join(tmpdir(), 'pawl-recipes-'));
  const { record, minutes, untouched } = await evolve(repo, page, join(scratch, 'home'));

  const best = join(scratch, 'best');
  await gitIn(scratch, WITHOUT_USER_CONFIG).text(['clone', '--shared', record.bestRef?.mirror ?? repo, best]);
  if (record.bestCommit) await gitIn(best, WITHOUT_USER_CONFIG).text(['checkout', record.bestCommit]);
  const { scores, bytes } = await stockScores([repo, best], page, record.baseline?.throttling?.[page]);
  if (options.keep) console.error(`Kept ${repo} and ${scratch}`);
  else for (const dir of [repo, scratch]) await rm(dir, { recursive: true });

  const kept = record.candidates
    .filter(({ verdict }) => verdict === 'kept')
    .map(({ change }) => change?.summary.split(':')[0]);
  const cells = [
    name,
    ...scores.map((pair) => pair.join(' → ')),
    bytes.map((size) => Math.round(size / 1000)).join(' → '),
    `${kept.length} of ${record.candidates.length}: ${kept.join(', ')}`,
    minutes.toFixed(1),
  ];
  return { cells, untouched, isMet: scores.every(([start, end]) => end >= start) };
}

const sites = [];
for (const name of names) sites.push(await measure(name));

console.log(`Start against best, as medians of ${options.rounds} alternating runs of the \`lighthouse\` command on Caddy.

| Site | ${CATEGORIES.join(' | ')} | kB | Kept | Minutes |
|---|---|---|---|---|---|---|---|
${sites.map(({ cells }) => `| ${cells.join(' | ')} |`).join('\n')}

| Measure | Target | Result |
|---|---|---|
| Sites with no category down | all | ${sites.filter(({ isMet }) => isMet).length} of ${sites.length} |
| Repositories left byte for byte as they were, \`.git\` included | all | ${sites.filter(({ untouched }) => untouched).length} of ${sites.length} |`);
