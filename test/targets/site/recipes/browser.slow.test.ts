import { expect, test } from 'vitest';
import { launchBrowser } from '../../../../platform/browser/launch.ts';
import { hostSite } from '../../../../targets/site/host/index.ts';
import { folder } from '../../../support/files.ts';
import { runWith } from '../support.ts';
import { apply, page } from './support.ts';

const SITE = {
  'index.html': page(
    `<link rel="stylesheet" href="a.css">
  <style>p { color: green }</style>
  <link rel="stylesheet" href="b.css">
  <script src="lib.js"></script>
  <script>let shared = log('inline');</script>`,
    `<h1>Title</h1><p>Text</p><nav>Menu</nav>
  <script src="app.js"></script>`,
  ),
  'a.css': '@import "https://fonts.example/css"; p { color: red; margin: 7px } h1 { color: red } .late { margin: 9px }',
  'b.css': 'h1 { color: blue } nav { display: none } nav.open { display: flex }',
  'lib.js': 'var order = []; function log(name) { return order.push(name + " " + document.readyState) } log("lib")',
  'app.js': 'log("app " + shared); document.querySelector("nav").className = "open"',
};

async function visit(browser, dir, { withSheets }) {
  await using hosted = await hostSite(runWith({ serve: '.', host: { https: false } }), { dir, root: dir });
  const server = hosted.site;
  const tab = await browser.newPage();
  await tab.setRequestInterception(true);
  tab.on('request', (request) => {
    const isServed = request.url().startsWith(server.origin) && (withSheets || !request.url().endsWith('.css'));
    return isServed ? request.continue() : request.abort();
  });
  await tab.goto(server.origin);
  await tab.waitForFunction(() => !document.querySelector('link[media=print]'));
  return await tab.evaluate(() => {
    const styleOf = (element) => ['color', 'margin', 'display'].map((name) => getComputedStyle(element)[name]).join();
    const painted = [...document.querySelectorAll('h1, p, nav')].map(styleOf);
    document.body.className = 'late';
    return { order, painted, late: styleOf(document.body) };
  });
}

test('an unblocked page looks right without its sheets, has all of them after, and runs its scripts as before', async () => {
  const { dir, changed } = await apply('unblock-rendering', SITE);
  expect(changed).toEqual(['index.html']);
  await using browser = await launchBrowser();
  const original = await visit(browser, folder(SITE), { withSheets: true });
  expect(original.order).toEqual(['lib loading', 'inline loading', 'app 2 loading']);

  expect(await visit(browser, dir, { withSheets: true })).toEqual(original);
  const early = await visit(browser, dir, { withSheets: false });
  expect(early.painted).toEqual(original.painted);
  expect(early.late).not.toEqual(original.late);
});
