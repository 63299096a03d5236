/**
 * Time to a verdict: `pawl evolve` against `lhci collect -n 5` on both sides, for the same candidates on a real site.
 * `--lhci N` times lhci on only the first N of the ten.
 */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import sharp from 'sharp';
import { sum } from '../domain/lists.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { serveWithCaddy } from './support/caddy.ts';
import { applyEdit, comment, type Edit, evolveWith, SITE } from './support/edits.ts';
import { realSite } from './support/sites.ts';
import { stockTools } from './support/stock.ts';

const LHCI = '@lhci/cli@0.15.1';

const inPage = (from: string, to: string): Edit => ({ path: 'index.html', from, to });
const afterLoad = (code: string) =>
  inPage('</body>', `<script>onload = () => setTimeout(() => { ${code} }, 200)</script></body>`);

async function recompressed(path: string): Promise<Edit> {
  const { dir } = await realSite(SITE);
  const bytes = await sharp(join(dir, path)).jpeg({ quality: 80, mozjpeg: true }).toBuffer();
  await rm(dir, { recursive: true });
  return { path, base64: bytes.toString('base64') };
}

const CHANGES: [kind: 'no-op' | 'worse' | 'better', change: string, edit: Edit][] = [
  ['no-op', 'A comment in the page', comment(0)],
  ['worse', 'A 300 ms task after the load', afterLoad('for (const end = Date.now() + 300; Date.now() < end; );')],
  ['better', 'The largest picture is recompressed', await recompressed('assets/img/bg-masthead.jpg')],
  ['no-op', 'A comment in the styles', comment(1)],
  ['worse', 'A late banner shifts the page', afterLoad("document.body.style.paddingTop = '250px'")],
  [
    'better',
    'The page gets a description',
    inPage('"description" content=""', '"description" content="A landing page"'),
  ],
  ['no-op', 'A comment in a script', comment(2)],
  [
    'worse',
    'A picture is fetched twice',
    inPage('</head>', '<link rel="preload" as="image" href="assets/img/bg-showcase-1.jpg?again"></head>'),
  ],
  ['better', 'A portrait is recompressed', await recompressed('assets/img/testimonials-3.jpg')],
  ['no-op', 'Another comment in the page', comment(3)],
];

const { values: options } = parseArgs({ options: { lhci: { type: 'string', default: '10' } } });

async function installLhci() {
  const prefix = join(PACKAGE_ROOT, '.cache', 'lhci');
  const cli = join(prefix, 'node_modules', '@lhci', 'cli', 'src', 'cli.js');
  if (!existsSync(cli)) await execa`npm install --prefix ${prefix} --ignore-scripts --no-audit --no-fund ${LHCI}`;
  return cli;
}

/** Seconds for five runs on the site with these edits. Starting the server is not counted. */
async function timeLhci(cli: string, edits: Edit[]) {
  const { dir, page } = await realSite(SITE);
  for (const edit of edits) await applyEdit(dir, edit);
  await using server = await serveWithCaddy(dir);
  await using stock = await stockTools();
  const began = performance.now();
  await stock.run(cli, ['collect', '-n', '5', `--url=${server.origin}${page}`]);
  const seconds = (performance.now() - began) / 1000;
  await rm(dir, { recursive: true });
  return seconds;
}

const cli = await installLhci();
const { candidates, baseline, total, seconds: whole } = await evolveWith(CHANGES.map(([, , edit]) => edit));

console.log(`| Kind | Change | Verdict | Samples | Measuring, s | Behaviour gate, s | lhci, s |
|---|---|---|---|---|---|---|`);
const lhciSeconds = [];
const kept: Edit[] = [];
for (const [index, [kind, change, edit]] of CHANGES.entries()) {
  const { verdict, reason, comparison, behaviour } = candidates[index] ?? {};
  const seconds =
    index < Number(options.lhci) ? (await timeLhci(cli, kept)) + (await timeLhci(cli, [...kept, edit])) : undefined;
  if (seconds) lhciSeconds.push(seconds);
  if (verdict === 'kept') kept.push(edit);
  const times = [comparison?.seconds, behaviour?.seconds, seconds].map((each) => each?.toFixed(1));
  console.log(`| ${[kind, change, `${verdict} (${reason?.code})`, comparison?.samples, ...times].join(' | ')} |`);
}

const own = candidates.map(({ comparison, behaviour }) => (comparison?.seconds ?? 0) + (behaviour?.seconds ?? 0));
const shared = ((baseline?.seconds ?? 0) + (total?.seconds ?? 0)) / CHANGES.length;
const mean = (values: number[]) => sum(values) / values.length;
const theirs = mean(lhciSeconds);
const against = (ours: number) =>
  `${ours.toFixed(1)} s${theirs ? ` against ${theirs.toFixed(1)} s: ${(theirs / ours).toFixed(1)}x` : ''}`;
const isKept = (index: number) => candidates[index]?.verdict === 'kept';
const right = CHANGES.filter(([kind], index) => (kind === 'better') === isKept(index)).length;

console.log(`| | The baseline | | ${baseline?.metrics[0]?.samples} | ${baseline?.seconds.toFixed(1)} | | |
| | The run's total gain | | ${total?.samples ?? 0} | ${total?.seconds.toFixed(1)} | | |

| Mean time a verdict (lhci timed on ${lhciSeconds.length} of ${CHANGES.length}) | Target | Result |
|---|---|---|
| Measuring and the gate, with a share of the baseline and the total | 10x | ${against(mean(own) + shared)} |
| The whole command, with its start, the builder and git | | ${against(whole / CHANGES.length)} |
| A kept candidate alone, with the same share | | ${against(mean(own.filter((_, index) => isKept(index))) + shared)} |
| Right verdicts | | ${right} of ${CHANGES.length} |`);
