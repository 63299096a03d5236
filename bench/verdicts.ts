/**
 * Measuring time a verdict: pawl against `lhci collect -n 5` on both sides, for the same candidates on a real site.
 * `--candidates N` takes only the first N of the ten; `--lhci N` times lhci on only the first N of those.
 */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { serveFolder } from '../activities/browser/static.ts';
import { PACKAGE_ROOT } from '../activities/files.ts';
import { applyEdit, comment, type Edit, evolveWith } from './support/edits.ts';
import { realSite } from './support/sites.ts';
import { stockTools } from './support/stock.ts';

const LHCI = '@lhci/cli@0.15.1';

const inPage = (from: string, to: string): Edit => ({ path: 'index.html', from, to });
const ICONS = '<link href="vendor/fontawesome-free/css/all.min.css" rel="stylesheet"';
const BUSY = 'for (const end = Date.now() + 300; Date.now() < end; );';

const ALL: [kind: 'no-op' | 'worse' | 'better', change: string, edit: Edit][] = [
  ['no-op', 'A comment in the page', comment(0)],
  [
    'worse',
    'A library blocks the first paint',
    inPage('</head>', '<script src="vendor/jquery/jquery.js"></script></head>'),
  ],
  ['better', 'The icon styles no longer block it', inPage(ICONS, `${ICONS} media="print" onload="this.media='all'"`)],
  ['no-op', 'A comment in the styles', comment(1)],
  [
    'worse',
    'A 300 ms task after the load',
    inPage('</body>', `<script>onload = () => setTimeout(() => { ${BUSY} }, 200)</script></body>`),
  ],
  ['better', 'An image gets its text', inPage('<img class="img-profile', '<img alt="Your profile" class="img-profile')],
  ['no-op', 'A comment in a script', comment(2)],
  [
    'worse',
    'A late banner shifts the page',
    inPage(
      '</body>',
      "<script>onload = () => setTimeout(() => { document.body.style.paddingTop = '250px' }, 300)</script></body>",
    ),
  ],
  ['better', 'An image far down loads lazily', inPage('<img class="img-fluid', '<img loading="lazy" class="img-fluid')],
  ['no-op', 'Another comment in the page', comment(3)],
];

const { values: options } = parseArgs({
  options: { candidates: { type: 'string', default: '10' }, lhci: { type: 'string', default: '10' } },
});
const changes = ALL.slice(0, Number(options.candidates));

async function installLhci() {
  const prefix = join(PACKAGE_ROOT, '.cache', 'lhci');
  const cli = join(prefix, 'node_modules', '@lhci', 'cli', 'src', 'cli.js');
  if (!existsSync(cli)) await execa`npm install --prefix ${prefix} --ignore-scripts --no-audit --no-fund ${LHCI}`;
  return cli;
}

/** Seconds for five runs on the site with these edits. Starting the server is not counted. */
async function timeLhci(cli: string, edits: Edit[]) {
  const { dir, page } = await realSite('sb-admin-2');
  for (const edit of edits) await applyEdit(dir, edit);
  await using server = await serveFolder({ dir, root: dir });
  await using stock = await stockTools();
  const began = performance.now();
  await stock.run(cli, ['collect', '-n', '5', `--url=${server.origin}${page}`]);
  const seconds = (performance.now() - began) / 1000;
  await rm(dir, { recursive: true });
  return seconds;
}

const cli = await installLhci();
const { candidates, baseline, total } = await evolveWith(changes.map(([, , edit]) => edit));

const rows = [];
const lhciSeconds = [];
const kept: Edit[] = [];
for (const [index, [kind, change, edit]] of changes.entries()) {
  const { verdict, reason, comparison } = candidates[index] ?? {};
  const seconds =
    index < Number(options.lhci) ? (await timeLhci(cli, kept)) + (await timeLhci(cli, [...kept, edit])) : undefined;
  if (seconds) lhciSeconds.push(seconds);
  if (verdict === 'kept') kept.push(edit);
  const cells = [kind, change, `${verdict} (${reason?.code})`, comparison?.samples, comparison?.seconds.toFixed(1)];
  rows.push(`| ${cells.join(' | ')} | ${seconds?.toFixed(1) ?? ''} |`);
}

const sum = (values: (number | undefined)[]) => values.reduce((all: number, value = 0) => all + value, 0);
const verdicts = sum(candidates.map(({ comparison }) => comparison?.seconds));
const theirs = sum(lhciSeconds) / lhciSeconds.length;
const against = (seconds: number) => {
  const ours = seconds / changes.length;
  const ratio = theirs ? ` against ${theirs.toFixed(1)} s: ${(theirs / ours).toFixed(1)}x` : '';
  return `${ours.toFixed(1)} s${ratio}`;
};
const right = changes.filter(([kind], index) => (kind === 'better') === (candidates[index]?.verdict === 'kept')).length;

console.log(`| Kind | Change | Verdict | Samples | pawl, s | lhci, s |
|---|---|---|---|---|---|
${rows.join('\n')}
| | The baseline | | ${baseline?.metrics[0]?.samples} | ${baseline?.seconds.toFixed(1)} | |
| | The run's total gain | | ${total?.samples ?? 0} | ${(total?.seconds ?? 0).toFixed(1)} | |

| Measure | Target | Result |
|---|---|---|
| Mean measuring time a verdict, the baseline and the total gain included (lhci timed on ${lhciSeconds.length} of ${changes.length}) | at least 4x faster; aim for 6x | ${against(sum([verdicts, baseline?.seconds, total?.seconds]))} |
| The same without the total gain | | ${against(sum([verdicts, baseline?.seconds]))} |
| Right verdicts | | ${right} of ${changes.length} |`);
