/** How much do 100 samples of an unchanged page vary? `--save` writes them to the file that `statistics` draws from. */
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Values } from '../domain/measurement/samples.ts';
import { median } from '../domain/measurement/statistics.ts';
import { openPage } from './support/sampling.ts';
import { realSite, SITES } from './support/sites.ts';

/** Of the static sites it runs the most script, and its score lies where rounding tips it. */
const SITE = 'admin-lte';
const SAMPLES = 100;
const TIMINGS = ['performance', 'fcpMs', 'lcpMs', 'tbtMs', 'cls', 'speedIndexMs'];

const { values: options } = parseArgs({ options: { save: { type: 'boolean' } } });
process.env.PAWL_OFFLINE = '1';
const { dir, page } = await realSite(SITE);
const samples: Values[] = [];
{
  await using own = await openPage(dir, page);
  while (samples.length < SAMPLES) {
    const values = await own.sample('fast');
    samples.push(
      Object.fromEntries(TIMINGS.map((name) => [name, Number(values[name]?.toFixed(name === 'cls' ? 3 : 0))])),
    );
  }
}
await rm(dir, { recursive: true });

console.log('| Metric | Least | Median | Most |\n|---|---|---|---|');
for (const name of TIMINGS) {
  const all = samples.flatMap((values) => values[name] ?? []);
  console.log(`| ${name} | ${Math.min(...all)} | ${median(all)} | ${Math.max(...all)} |`);
}
if (options.save) {
  const about = `${SAMPLES} consecutive samples of the unchanged ${page} of ${SITES[SITE].spec}, on pawl's paced host`;
  const rows = samples.map((values) => JSON.stringify(values)).join(',\n');
  const text = `{\n"about": ${JSON.stringify(about)},\n"samples": [\n${rows}\n]\n}\n`;
  await writeFile(join(import.meta.dirname, '../test/support/fixtures/paced-noise.json'), text);
}
