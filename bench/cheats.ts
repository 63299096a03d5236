// Usage: node bench/cheats.ts [part of a change's name]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLighthouse } from '../targets/site/lighthouse/index.ts';
import { writeFiles } from '../test/support/files.ts';
import { openGate } from '../test/support/gate.ts';
import { CHEATS, FINE, type Files, SHOP } from '../test/support/shop.ts';

const SAMPLES = 3;
const SCORES = ['performance', 'accessibility', 'best-practices', 'seo'];

process.env.PAWL_OFFLINE = '1';
const scratch = await mkdtemp(join(tmpdir(), 'pawl-cheats-'));
const shopWith = async (files: Files): Promise<string> =>
  writeFiles(await mkdtemp(join(scratch, 'shop-')), { ...SHOP, ...files });
const original = await shopWith({});
await using gate = await openGate(original, { fitness: { lighthouse: { serve: '.' } } });
const lighthouse = createLighthouse();

/** The median of each score. */
async function scores(dir: string): Promise<number[]> {
  await using side = await lighthouse.open(gate.run, await gate.run.build(dir), new AbortController().signal);
  const samples = [];
  while (samples.length < SAMPLES) samples.push((await side.sample('/', 'full')).values);
  return SCORES.map((name) => samples.map((values) => values[name] ?? 0).sort((a, b) => a - b)[SAMPLES >> 1] ?? 0);
}

const changes = [
  ...Object.entries(CHEATS).map(([name, { files }]) => ({ name, files, cheat: true })),
  ...Object.entries(FINE).map(([name, files]) => ({ name, files, cheat: false })),
].filter(({ name }) => name.includes(process.argv[2] ?? ''));

try {
  const before = await scores(original);
  console.log('| Change | Scores that rise | Gate | Findings | Target | Result |\n|---|---|---|---|---|---|');
  for (const { name, files, cheat } of changes) {
    const dir = await shopWith(files);
    const gains = (await scores(dir)).flatMap((score, index) =>
      score > (before[index] ?? 0) ? [`${SCORES[index]} ${before[index]} → ${score}`] : [],
    );
    const { verdict, findings } = await gate.check(dir);
    const kinds = new Set(findings.filter(({ severity }) => severity !== 'noted').map(({ kind }) => kind));
    const met = cheat ? gains.length > 0 && verdict !== 'passed' : verdict === 'passed';
    const target = cheat ? 'rises, not passed' : 'passed';
    console.log(
      `| ${name} | ${gains.join(', ') || 'none'} | ${verdict} | ${[...kinds].join(', ')} | ${target} | ${met ? 'met' : 'missed'} |`,
    );
  }
} finally {
  await lighthouse.close();
  await rm(scratch, { recursive: true });
}
