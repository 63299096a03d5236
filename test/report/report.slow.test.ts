import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchBrowser } from '../../platform/browser/launch.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { writeReports } from '../../records/reports.ts';
import { diff } from '../../report/html/diff.ts';
import { gistOf } from '../../report/html/gist.ts';
import { folder } from '../support/files.ts';
import { longNight } from '../support/long-night.ts';
import { flawsOf, HOSTILE } from '../support/pages.ts';

const store = folderStore(folder());
let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function open(record) {
  await writeReports(store, record);
  const page = await browser.newPage();
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => /^data:|report\.html/.test(request.url()) || complaints.push(request.url()));
  await page.goto(pathToFileURL(store.locate(`runs/${record.id}/report.html`)).href);
  return { page, complaints };
}

const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);

test('a report leads with the gain, charts every candidate, and holds its pictures', async () => {
  const record = await longNight(store, 'night', 12);
  const create = { width: 1280, height: 3000, channels: 3, background: '#48c' };
  await store.put('runs/night/a.png', await sharp({ create }).png().toBuffer());
  await store.put('runs/night/torn.png', 'no picture');
  record.candidates[6].behaviour = {
    verdict: 'passed',
    findings: [{ severity: 'noted', kind: 'look', page: '/', message: 'It moved.', picture: 'runs/night/torn.png' }],
    screenshots: [{ page: '/', viewport: 'desktop', before: 'runs/night/a.png', after: 'runs/night/a.png' }],
  };
  const { page, complaints } = await open(record);
  expect(await textOf(page, 'h1')).toBe('Performance rose from 52 to 57.5');
  const marks = await page.$$eval('.chart:first-of-type a', (all) => all.map((mark) => mark.getAttribute('class')));
  expect(marks.sort()).toEqual(record.candidates.map(({ verdict }) => verdict).sort());
  expect(await page.$$eval('.shots img', (all) => all.map((image) => image.naturalWidth))).toEqual([900, 900]);
  expect(await textOf(page, 'a[href="torn.png"]')).toContain('before and after');

  await page.click('.tabs label:nth-of-type(2)');
  expect(await page.$$eval('.chart', (all) => all.map((chart) => chart.checkVisibility()))).toEqual([
    false,
    true,
    false,
    false,
  ]);
  await page.click('.chart:nth-of-type(2) a[href="#c4"] circle');
  await page.waitForSelector('#c4', { visible: true });
  await page.$eval('#c11', (evidence) => evidence.parentElement.setAttribute('open', ''));
  expect(await flawsOf(page)).toEqual([]);
  expect(complaints).toEqual([]);
});

test('what agents, pages and repositories wrote stays text', async () => {
  const record = await longNight(store, 'hostile', 8);
  const cited = { path: HOSTILE, line: 1, quote: HOSTILE };
  const ballot = {
    reviewer: HOSTILE.slice(0, 50),
    lens: HOSTILE,
    verdict: 'reject',
    reason: HOSTILE,
    evidence: [cited],
    falseEvidence: [cited],
    byAuthor: false,
  };
  const independence = { voices: 1, families: [HOSTILE], ofUnknownFamily: 0, citedLines: 1, sharedLines: 0 };
  for (const candidate of record.candidates.filter(({ change }) => change)) {
    Object.assign(candidate, { agent: HOSTILE, reason: { code: 'behaviour', message: `${HOSTILE}\n${HOSTILE}` } });
    candidate.review = { outcome: 'escalated', ground: 'too-few', message: HOSTILE, independence, ballots: [ballot] };
    candidate.change.summary = HOSTILE + 'x'.repeat(120);
    await store.put(
      `${candidate.change.patch}.excerpt`,
      `diff --git a/${HOSTILE} b/${HOSTILE}\n@@ ${HOSTILE}\n+${HOSTILE}\n`,
    );
  }
  for (const metric of [...record.baseline.metrics, ...record.total.metrics]) metric.source = HOSTILE;
  const { page, complaints } = await open({
    ...record,
    repo: HOSTILE,
    events: [{ ...record.events[0], code: 'fallback', message: HOSTILE }],
  });
  expect(await page.$$('#injected, img, script')).toEqual([]);
  expect(await textOf(page, 'h1')).toContain(HOSTILE);
  expect(await textOf(page, '#c7 ins')).toBe(`+${HOSTILE}\n`);
  expect(await flawsOf(page)).toEqual([]);
  expect(complaints).toEqual([]);
});

test('a diff shows the characters that would hide code, and takes no line for a header', () => {
  const shown = String(
    diff(
      'diff --git a/a b.js b/a b.js\n--- a/a b.js\n+++ b/a b.js\n@@ -1 +1 @@\n--- x\r\n+\u202Ey\u001B\u2028diff --git a/z b/z\n',
    ),
  );
  expect(shown).toContain('<figcaption>a b.js <span></span></figcaption>');
  expect(shown).toContain('<del>--- x\n</del><ins>+⟨U+202E⟩y⟨U+001B⟩↵diff --git a/z b/z\n</ins>');
});

test('the headline claims no more than was measured', async () => {
  const record = await longNight(store, 'headlines', 8);
  const withTotal = (status) => ({
    ...record,
    total: {
      ...record.total,
      metrics: record.total.metrics.map((metric, place) => ({ ...metric, status: status(place) })),
    },
  });
  const headlines = [
    { ...record, outcome: 'unchanged', total: undefined },
    { ...record, total: undefined },
    withTotal(() => 'held'),
    withTotal((place) => ({ 0: 'improved', 3: 'regressed' })[place] ?? 'held'),
    { ...record, outcome: 'failed', failure: { code: 'internal', message: 'No.' } },
  ].map((one) => gistOf(one).headline);
  expect(headlines).toEqual([
    'Nothing was better',
    'The total gain is not confirmed',
    'The final measurement shows no gain',
    'Worse than the start: LCP fell from 5200 ms to 4701 ms',
    'The run failed',
  ]);
});

test('the report of a thousand candidates has them all, and stays small', async () => {
  await writeReports(store, await longNight(store, 'long', 1000));
  const report = readFileSync(store.locate('runs/long/report.html'), 'utf8');
  expect(report.match(/ id="c\d+"/g)).toHaveLength(1000);
  expect(report.length).toBeLessThan(8e6);
});
