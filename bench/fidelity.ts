/**
 * Do pawl's samples give the scores of the stock `lighthouse` command on a server that is not pawl's, and are they steady?
 * `node bench/fidelity.ts [SITE or FOLDER...] [--rounds N]`: a round is one stock run and four of pawl's samples.
 */
import { rm } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Values } from '../domain/measurement/samples.ts';
import { median, range } from '../domain/measurement/statistics.ts';
import { CATEGORIES } from '../targets/site/lighthouse/presets.ts';
import { serveWithCaddy } from './support/caddy.ts';
import { openPage, timed } from './support/sampling.ts';
import { isSiteName, realSite, SITES } from './support/sites.ts';
import { stockTools } from './support/stock.ts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' } },
});
process.env.PAWL_OFFLINE = '1';
await using stock = await stockTools();

/** The two take turns, so that drift falls on both alike. */
async function sampleSite(dir: string, page: string) {
  await using server = await serveWithCaddy(dir);
  await using own = await openPage(dir, page);
  const [theirs, ours]: [Values[], Values[]] = [[], []];
  for (let round = 0; round < Number(options.rounds); round++) {
    theirs.push(await timed(() => stock.sample(server.origin + page, own.throttling)));
    for (const depth of ['full', 'fast', 'fast', 'fast'] as const) ours.push(await own.sample(depth));
  }
  return { theirs, ours, throttling: own.throttling };
}

const all = (samples: Values[], metric: string) => samples.flatMap((values) => values[metric] ?? []);

console.log(`| Site | Throttling | Score: stock, pawl | Span of scores: stock, pawl | LCP, ms | kB | Seconds | Other categories | Result |
|---|---|---|---|---|---|---|---|---|`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SITES)) {
  const { dir, page } = isSiteName(name) ? await realSite(name) : { dir: resolve(name), page: '/' };
  const { theirs, ours, throttling } = await sampleSite(dir, page);
  if (isSiteName(name)) await rm(dir, { recursive: true });

  const both = (metric: string, of = median) => [of(all(theirs, metric)), of(all(ours, metric))] as const;
  const shown = (pair: readonly number[], digits = 0) => pair.map((value) => value.toFixed(digits)).join(', ');
  const [scores, spans, bytes] = [both('performance'), both('performance', range), both('bytes')];
  const differing = CATEGORIES.filter((id) => id !== 'performance' && range([...both(id)]) > 0);
  const isMet =
    range([...scores]) <= 3 && range([...bytes]) <= 0.1 * bytes[0] && (throttling === 'applied' || spans[1] <= 2);
  if (!isMet) process.exitCode = 1;
  const cells = [
    basename(name),
    throttling,
    ...[scores, spans, both('lcpMs'), bytes.map((size) => size / 1000)].map((pair) => shown(pair)),
    shown(both('seconds'), 1),
    differing.map((id) => `${id} ${shown(both(id))}`).join('; ') || 'the same',
    isMet ? 'met' : 'missed',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
