// The report of a made-up night of 1,000 candidates: how long it takes to write and to open. And Lighthouse's
// accessibility score of a shorter one, and of the inbox.
import { mkdtempDisposable, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import lighthouse from 'lighthouse';
import { median } from '../domain/measurement/statistics.ts';
import { RunStatus } from '../domain/record.ts';
import { launchBrowser } from '../platform/browser/launch.ts';
import { recordKeys } from '../platform/runs/records.ts';
import { openStore } from '../platform/store/index.ts';
import { putJson } from '../platform/store/store.ts';
import { writeReports } from '../records/reports.ts';
import { longNight } from '../test/support/long-night.ts';
import { serveInbox } from '../web/server.ts';
import { connectTemporal } from '../workers/temporal.ts';

async function medianTime(work: () => Promise<unknown>): Promise<number> {
  const times = [];
  while (times.length < 5) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return Math.round(median(times));
}

await using home = await mkdtempDisposable(join(tmpdir(), 'pawl-bench-'));
await using browser = await launchBrowser();
const store = await openStore(home.path);
const long = await longNight(store, 'long', 1000);
const file = store.locate(recordKeys(long.id).html);

const writing = await medianTime(() => writeReports(store, long));
const opening = await medianTime(async () => {
  await using page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
});

const { candidates, events, baseline, total, ...short } = await longNight(store, 'short', 50);
const approval = { state: 'waiting', subject: short.bestCommit, title: 'Made up', expiresAt: short.updatedAt };
const status = RunStatus.parse({ ...short, phase: 'waiting', approval });
await putJson(store, recordKeys(short.id).status, status);
await putJson(store, recordKeys(short.id).page(0), { status, findings: { baseline, total }, candidates, events });
await using temporal = await connectTemporal(home.path);
await using inbox = await serveInbox({ home: home.path, store, client: temporal.client }, { port: 0 });

async function accessibilityOf(address: string): Promise<number> {
  await using page = await browser.newPage();
  const flags = { onlyCategories: ['accessibility'], disableFullPageScreenshot: true };
  const result = await lighthouse(address, flags, undefined, page as never);
  return Math.round(100 * (result?.lhr.categories.accessibility?.score ?? 0));
}
const scores = [await accessibilityOf(`${inbox.address}runs/short/`), await accessibilityOf(inbox.address)];

console.log(`| What | Target | Result |
|---|---|---|
| Opening a report of 1,000 candidates (${((await stat(file)).size / 1e6).toFixed(1)} MB) | under 2000 ms | ${opening} ms |
| Writing it, with its Markdown and JSON | | ${writing} ms |
| Accessibility of a report | 100 | ${scores[0]} |
| Accessibility of the inbox | 100 | ${scores[1]} |`);
if (opening >= 2000 || scores.some((score) => score < 100)) process.exitCode = 1;
