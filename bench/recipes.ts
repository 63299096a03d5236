/** How far do recipes alone take real sites? `node bench/recipes.ts [SITE...] [--rounds N] [--keep]` */
import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import type { Result } from 'lighthouse';
import { parseDocument } from 'yaml';
import { serveFolder } from '../activities/browser/static.ts';
import { PACKAGE_ROOT } from '../activities/files.ts';
import { CATEGORIES } from '../activities/fitness/lighthouse/presets.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../activities/git/git.ts';
import { median } from '../domain/measurement/statistics.ts';
import type { RunRecord } from '../domain/record.ts';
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

/** As a user would: `init`, name the page and the builder, `evolve`. */
async function evolve(repo: string, page: string, home: string) {
  const env = { PAWL_HOME: home, PAWL_OFFLINE: '1', TEMPORAL_ADDRESS: undefined };
  const pawl = (...args: string[]) =>
    execa(process.execPath, [join(PACKAGE_ROOT, 'cli/pawl.js'), ...args], { cwd: repo, env, stderr: 'inherit' });
  const git = gitIn(repo, WITHOUT_USER_CONFIG);
  await git.text(['init', '--initial-branch=main']);
  await git.text(['add', '--all', '--force']);
  await git.text(['commit', '--message=Add the site']);

  await pawl('init');
  const config = parseDocument(await readFile(join(repo, 'pawl.yaml'), 'utf8'));
  config.setIn(['fitness', 'lighthouse', 'pages'], [page]);
  config.set('agents', { recipes: { kind: 'recipes' } });
  config.set('roles', { builder: ['recipes'] });
  await writeFile(join(repo, 'pawl.yaml'), String(config));

  const before = await digest(repo);
  const began = performance.now();
  const record: RunRecord = JSON.parse((await pawl('evolve', '--json')).stdout);
  return { record, minutes: (performance.now() - began) / 60_000, untouched: before === (await digest(repo)) };
}

/** The median of each category for each folder, by the stock command. The folders take turns. */
async function stockScores(dirs: string[], page: string) {
  const cli = fileURLToPath(import.meta.resolve('lighthouse/cli/index.js'));
  const results = new Map(dirs.map((dir) => [dir, [] as Result[]]));
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [dir, list] of results) {
      await using server = await serveFolder({ dir, root: dir });
      const args = [server.origin + page, '--output=json', '--quiet', '--no-enable-error-reporting'];
      list.push(JSON.parse((await stock.run(cli, args)).stdout));
    }
  }
  const scoreOf = (dir: string, id: string) =>
    median(results.get(dir)?.map(({ categories }) => Math.round((categories[id]?.score ?? Number.NaN) * 100)) ?? []);
  return CATEGORIES.map((id) => dirs.map((dir) => scoreOf(dir, id)) as [number, number]);
}

async function measure(name: keyof typeof SITES) {
  const { dir: repo, page } = await realSite(name);
  const scratch = await mkdtemp(join(tmpdir(), 'pawl-recipes-'));
  const { record, minutes, untouched } = await evolve(repo, page, join(scratch, 'home'));

  const best = join(scratch, 'best');
  await gitIn(scratch, WITHOUT_USER_CONFIG).text(['clone', '--shared', record.bestRef?.mirror ?? repo, best]);
  if (record.bestCommit) await gitIn(best, WITHOUT_USER_CONFIG).text(['checkout', record.bestCommit]);
  const scores = await stockScores([repo, best], page);
  if (options.keep) console.error(`Kept ${repo} and ${scratch}`);
  else for (const dir of [repo, scratch]) await rm(dir, { recursive: true });

  const [from = 0, to = 0] = scores[CATEGORIES.indexOf('performance')] ?? [];
  const closed = (to - from) / (100 - from);
  const kept = record.candidates
    .filter(({ verdict }) => verdict === 'kept')
    .map(({ change }) => change?.summary.split(':')[0]);
  const cells = [
    name,
    ...scores.map((pair) => pair.join(' → ')),
    `${Math.round(closed * 100)}%`,
    `${kept.length} of ${record.candidates.length}: ${kept.join(', ')}`,
    minutes.toFixed(1),
  ];
  return { cells, untouched, isMet: closed >= 0.5 && scores.every(([start, end]) => end >= start) };
}

const sites = [];
for (const name of names) sites.push(await measure(name));

console.log(`Start against best, as medians of ${options.rounds} alternating runs of the \`lighthouse\` CLI.

| Site | ${CATEGORIES.join(' | ')} | Distance closed | Kept | Minutes |
|---|---|---|---|---|---|---|---|
${sites.map(({ cells }) => `| ${cells.join(' | ')} |`).join('\n')}

| Measure | Target | Result |
|---|---|---|
| Sites with half the distance to 100 closed and no category down | 2 of 3 | ${sites.filter(({ isMet }) => isMet).length} of ${sites.length} |
| Repositories left byte for byte as they were, \`.git\` included | all | ${sites.filter(({ untouched }) => untouched).length} of ${sites.length} |`);
