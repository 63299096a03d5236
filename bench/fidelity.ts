/** Do pawl's samples give the scores of the stock `lighthouse` command? `--rounds N` sets the samples a site. */
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import type { Result } from 'lighthouse';
import { serveFolder } from '../activities/browser/static.ts';
import { createProxy, hangUp } from '../activities/confinement/proxy.ts';
import { listen } from '../activities/confinement/sockets.ts';
import { CATEGORIES, METRICS } from '../activities/fitness/lighthouse/presets.ts';
import { createSampler } from '../activities/fitness/lighthouse/sampler.ts';
import type { Values } from '../domain/measurement/samples.ts';
import { median, shiftInterval } from '../domain/measurement/statistics.ts';
import { realSite, SITES } from './support/sites.ts';
import { stockTools } from './support/stock.ts';

const { values: options } = parseArgs({
  options: { rounds: { type: 'string', default: '6' }, site: { type: 'string', multiple: true } },
});
const CLI = fileURLToPath(import.meta.resolve('lighthouse/cli/index.js'));
const WAYS = ['stock', 'fast', 'full'] as const;
type Way = (typeof WAYS)[number];

process.env.PAWL_OFFLINE = '1';
await using stock = await stockTools();
const proxy = createProxy({ outside: false, endpoints: [] }, hangUp);
await using _listening = await listen(proxy, { host: '127.0.0.1', port: 0 });
const sampler = createSampler();

async function stockSample(url: string): Promise<Values> {
  const { stdout } = await stock.run(CLI, [url, '--output=json', '--quiet', '--no-enable-error-reporting']);
  const { categories, audits }: Result = JSON.parse(stdout);
  return Object.fromEntries([
    ...CATEGORIES.map((id) => [id, Math.round((categories[id]?.score ?? Number.NaN) * 100)]),
    ...Object.entries(METRICS).map(([name, id]) => [name, audits[id]?.numericValue]),
  ]);
}

/** The three ways take turns, and each round starts with another, so that drift falls on all alike. */
async function sampleSite(name: keyof typeof SITES) {
  const { dir, page } = await realSite(name);
  await using server = await serveFolder({ dir, root: dir });
  const site = { origin: server.origin, proxy: `http://127.0.0.1:${(proxy.address() as { port: number }).port}` };
  const samples: Record<Way, Values[]> = { stock: [], fast: [], full: [] };
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const way of [...WAYS.slice(round % 3), ...WAYS.slice(0, round % 3)]) {
      const began = performance.now();
      const request = { site, page, device: 'mobile', coldServer: false } as const;
      const values =
        way === 'stock'
          ? await stockSample(site.origin + page)
          : (await sampler.sample({ ...request, depth: way }, 90_000, new AbortController().signal)).values;
      samples[way].push({ ...values, seconds: (performance.now() - began) / 1000 });
    }
  }
  await rm(dir, { recursive: true });
  return samples;
}

const shown = (value: number) => String(Number(value.toFixed(Math.abs(value) < 10 ? 2 : 0)));
const rows = [];
const differing: string[] = [];
for (const name of (options.site ?? Object.keys(SITES)) as (keyof typeof SITES)[]) {
  const samples = await sampleSite(name);
  for (const metric of [...CATEGORIES, ...Object.keys(METRICS), 'seconds']) {
    const of = (way: Way) => samples[way].flatMap((values) => values[metric] ?? []);
    const against = (way: Way) => {
      if (of(way).length === 0) return '';
      const interval = metric === 'seconds' ? undefined : shiftInterval(of('stock'), of(way), 0.025);
      const isScore = CATEGORIES.some((category) => category === metric);
      if (isScore && !(interval && interval[0] <= 0 && interval[1] >= 0)) differing.push(`${name} ${metric} (${way})`);
      return shown(median(of(way))) + (interval ? ` (${interval.map(shown).join(' to ')})` : '');
    };
    rows.push(`| ${name} | ${metric} | ${shown(median(of('stock')))} | ${against('fast')} | ${against('full')} |`);
  }
}
await sampler.close();

console.log(`Medians of ${options.rounds} interleaved samples. In brackets, the 95% rank interval of the difference from stock.

| Site | Metric | \`lighthouse\` CLI | pawl, fast | pawl, full |
|---|---|---|---|---|
${rows.join('\n')}

| Measure | Target | Result |
|---|---|---|
| Scores against the \`lighthouse\` CLI | no difference beyond noise | ${differing.length ? `not shown equal: ${differing.join(', ')}` : 'every interval holds 0'} |`);
