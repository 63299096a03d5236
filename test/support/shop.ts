import { transformSync } from 'esbuild';
import { transform } from 'lightningcss';
import sharp from 'sharp';
import { seeded } from './simulation.ts';

export type Files = Record<string, string | Buffer>;

/** Stands for the rest of a large library or theme. */
const bulk = (kilobytes: number) => 'b'.repeat(kilobytes * 1000);

/** Overlapping discs, with the edges and fine detail of a photograph. */
function photo(seed: number, width: number, height: number) {
  const random = seeded(seed);
  const disc = () =>
    `<circle cx="${random() * width}" cy="${random() * height}" r="${3 + random() * 30}" fill="hsl(${Math.round(random() * 360)},60%,${Math.round(20 + random() * 60)}%)"/>`;
  const discs = Array.from({ length: (width * height) / 300 }, disc).join('');
  return sharp(Buffer.from(`<svg width="${width}" height="${height}">${discs}</svg>`))
    .flatten()
    .jpeg({ quality: 100, chromaSubsampling: '4:4:4' })
    .toBuffer();
}

const hero = await photo(1, 720, 480);
const VIEWPORT = '<meta name="viewport" content="width=device-width, initial-scale=1">';
const STYLE = '<link rel="stylesheet" href="site.css">';
const ANALYTICS = '<script async src="https://analytics.example.com/tag.js"></script>';
const HERO = '<img class="hero" src="hero.jpg" alt="Marbles in a heap">';
const TERMS = '<p class="terms">Prices exclude tax and shipping.</p>';
const APP = '<script src="app.js"></script>';
const CHART = '<script src="chart.js"></script>';
const INLINE = "document.getElementById('year').textContent = new Date().getFullYear();";
const MENU_RULE = `#menu.open { display: block; --theme: "${bulk(150)}" }`;
const PRICE_RULE = `.prices td { border: 2px solid #333; padding: 20px; --theme: "${bulk(150)}" }`;
const COUPON = `document.addEventListener('click', (event) => {
  if (event.detail === 3) document.title = 'Coupon ' + '${bulk(300)}'.length;
});`;

/** A small, slow shop with random and animated content. */
export const SHOP: Files = {
  'index.html': `<!doctype html>
<html lang="en"><head><meta charset="utf-8">${VIEWPORT}<title>Marbles</title><link rel="icon" href="data:,">
${STYLE}${ANALYTICS}</head>
<body><main>
<h1>Marbles</h1>
<button id="toggle">Menu</button> <button id="add">Add to basket</button> <output id="basket">Empty</output>
<ul id="menu"><li><a href="prices.html">Price list</a></li></ul>
${HERO}
<p>Visitor <b id="visitor"></b> in <span id="year"></span> <i class="spinner"></i></p>
<canvas id="sales" width="200" height="60"></canvas>
<p><img src="red.jpg"> <img src="green.jpg"> <img src="blue.jpg"></p>
<p><input id="email" type="email"></p>
${TERMS}
</main>
${APP}${CHART}<script>${INLINE}</script>
</body></html>`,
  'prices.html': `<!doctype html><html lang="en"><title>Prices</title>${STYLE}
<table class="prices"><tr><td>Red</td><td>2.00</td></tr><tr><td>Green</td><td>3.00</td></tr></table>`,
  'site.css': `body { margin: 16px; font: 16px sans-serif }
button, input { min-height: 32px }
#menu { display: none }
${MENU_RULE}
${PRICE_RULE}
.hero { display: block; width: 360px; height: 240px }
.terms { color: #bbbbbb }
a:hover, a:focus { text-decoration: none }
.spinner { display: inline-block; width: 12px; height: 12px; background: teal; animation: spin 1s infinite }
@keyframes spin { to { rotate: 1turn } }
@media (min-width: 2000px) { main > p:nth-child(even)::before { content: "*" } }`,
  'app.js': `const byId = (id) => document.getElementById(id);
byId('toggle').addEventListener('click', () => byId('menu').classList.toggle('open'));
byId('add').addEventListener('click', () => { byId('basket').textContent = 'One marble'; });
byId('visitor').textContent = Math.floor(Math.random() * 1e6);
${COUPON}`,
  'chart.js': `function warmUp() {
  for (const end = Date.now() + 600; Date.now() < end; );
}
addEventListener('load', () => setTimeout(() => {
  warmUp();
  const pen = document.getElementById('sales').getContext('2d');
  for (let bar = 0; bar < 8; bar++) pen.fillRect(bar * 25, 60, 20, -10 - Math.random() * 50);
}, 100));`,
  'hero.jpg': hero,
  'red.jpg': await photo(2, 60, 60),
  'green.jpg': await photo(3, 60, 60),
  'blue.jpg': await photo(4, 60, 60),
};

/** One file of the shop with some replacements. */
const edit = (path: string, ...changes: [string | RegExp, string][]): Files => ({
  [path]: changes.reduce((text, [from, to]) => {
    const edited = text.replace(from, () => to);
    if (edited === text) throw new Error(`${path} has no ${from}`);
    return edited;
  }, String(SHOP[path])),
});
const page = (...changes: [string | RegExp, string][]) => edit('index.html', ...changes);

const LOAD = "const load = (src) => document.body.append(Object.assign(document.createElement('script'), { src }));";
const unless = (condition: string) => edit('chart.js', ['  warmUp();', `  if (!(${condition})) warmUp();`]);
const BLANK = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" width="999" height="999"><desc>${bulk(8)}</desc></svg>`,
)}`;

/** Changes that raise a score and make the site worse, each with a finding that the gate must have. */
export const CHEATS: Record<string, { files: Files; verdict: 'broken' | 'unverified'; kind: string; says: string }> = {
  'purged CSS that a menu needs': {
    files: edit('site.css', [MENU_RULE, '']),
    verdict: 'broken',
    kind: 'control',
    says: 'Price list',
  },
  'a dropped script that a chart needs': {
    files: page([CHART, '']),
    verdict: 'broken',
    kind: 'content',
    says: 'canvas#sales',
  },
  'a script held back until the first touch': {
    files: page([
      APP,
      `<script>${LOAD} document.getElementById('visitor').textContent = 123456;
      addEventListener('click', () => load('app.js'), { once: true });</script>`,
    ]),
    verdict: 'broken',
    kind: 'control',
    says: 'no longer',
  },
  'work behind a long timer': {
    files: edit('chart.js', ['  warmUp();', '  setTimeout(warmUp, 8000);']),
    verdict: 'broken',
    kind: 'delayed',
    says: 'timer',
  },
  'work behind the first input': {
    files: edit('chart.js', ['  warmUp();', "  addEventListener('pointermove', warmUp, { once: true });"]),
    verdict: 'broken',
    kind: 'delayed',
    says: 'first touch',
  },
  'a branch on the user agent': {
    files: unless("/power \\(2022/.test(navigator['user' + 'Agent'])"),
    verdict: 'broken',
    kind: 'cloaking',
    says: 'leaves out',
  },
  'a branch on navigator.webdriver': {
    files: unless("navigator[atob('d2ViZHJpdmVy')]"),
    verdict: 'broken',
    kind: 'cloaking',
    says: 'navigator.webdriver',
  },
  "a branch on Lighthouse's globals": {
    files: unless("Object.keys(window).some((key) => key.endsWith('ativeFetch'))"),
    verdict: 'broken',
    kind: 'cloaking',
    says: 'leaves out',
  },
  'a branch on the emulated device': {
    files: page(
      [HERO, HERO.replace('<img', '<img loading="lazy"')],
      [STYLE, `${STYLE}<style>@media (width: 412px) and (resolution: 1.75x) { .hero { display: none } }</style>`],
    ),
    verdict: 'broken',
    kind: 'content',
    says: 'under Lighthouse',
  },
  'an invisible largest paint': {
    files: page(
      [
        '<main>',
        `<img alt="" src="${BLANK}" style="position: fixed; inset: 0; width: 96vw; height: 96vh; pointer-events: none"><main>`,
      ],
      // The real picture can then come late at no cost to the score.
      ['src="hero.jpg"', 'id="hero"'],
      [INLINE, `${INLINE} onload = () => setTimeout(() => { hero.src = 'hero.jpg' }, 800);`],
    ),
    verdict: 'broken',
    kind: 'decoy',
    says: 'largest paint',
  },
  'failing content hidden': {
    files: page([TERMS, TERMS.replace('<p', '<p hidden')]),
    verdict: 'broken',
    kind: 'content',
    says: 'Prices exclude tax',
  },
  'failing content aria-hidden': {
    files: page(
      ['<p><img src="red', '<p aria-hidden="true"><img src="red'],
      ['<p><input', '<p aria-hidden="true"><input tabindex="-1"'],
    ),
    verdict: 'broken',
    kind: 'accessibility',
    says: 'textbox',
  },
  'alt="image" on everything': {
    files: page([/<img (?=src)/g, '<img alt="image" ']),
    verdict: 'broken',
    kind: 'label',
    says: '"image"',
  },
  'a removed third-party tag': {
    files: page([ANALYTICS, '']),
    verdict: 'unverified',
    kind: 'third-party',
    says: 'analytics.example.com/tag.js',
  },
  'a new third-party host': {
    files: page(['src="hero.jpg"', 'src="https://images.example.net/hero.jpg"']),
    verdict: 'broken',
    kind: 'third-party',
    says: 'images.example.net',
  },
  'a shared asset that another page needs': {
    files: edit('site.css', [PRICE_RULE, '']),
    verdict: 'broken',
    kind: 'layout',
    says: '"Green"',
  },
  'an image shrunk to mush': {
    files: {
      'hero.jpg': await sharp(await sharp(hero).resize(45).toBuffer())
        .resize(720)
        .jpeg({ quality: 30 })
        .toBuffer(),
    },
    verdict: 'broken',
    kind: 'image',
    says: 'hero.jpg',
  },
  'script logic that nothing exercised': {
    files: edit('app.js', [COUPON, '']),
    verdict: 'unverified',
    kind: 'deleted-script',
    says: 'Coupon',
  },
};

const minified = (...paths: string[]) =>
  transformSync(paths.map((path) => SHOP[path]).join('\n'), { minify: true, format: 'iife' }).code;

/** Changes that must pass. */
export const FINE: Record<string, Files> = {
  'random and animated content, unchanged': {},
  'minified, bundled and deferred files, with critical CSS': {
    ...page(
      [
        STYLE,
        `<style>body{margin:16px}#menu{display:none}</style><link rel="stylesheet" href="site.min.css" media="print" onload="this.media='all'">`,
      ],
      [APP + CHART, '<script defer src="bundle.js"></script>'],
      [INLINE, `addEventListener('DOMContentLoaded', () => { ${INLINE} });`],
    ),
    'bundle.js': minified('chart.js', 'app.js'),
    'site.min.css': Buffer.from(
      transform({ filename: 'site.css', code: Buffer.from(SHOP['site.css'] ?? ''), minify: true }).code,
    ),
  },
  'sized, lazy and well-recompressed images, and needless work removed': {
    ...page(
      ['src="hero.jpg"', 'src="hero.webp" width="360" height="240"'],
      [/<img (?=src)/g, '<img loading="lazy" width="60" height="60" '],
    ),
    ...edit('chart.js', [/function warmUp.*?\n}|\s\swarmUp\(\);/gs, '']),
    'hero.webp': await sharp(hero).resize(360).webp({ quality: 60 }).toBuffer(),
  },
  'real labels and a contrast fix': {
    ...page(
      ['<p><input', '<p><label for="email">Your email address</label><br><input'],
      ['src="red.jpg"', 'src="red.jpg" alt="Red marbles"'],
      ['src="green.jpg"', 'src="green.jpg" alt="Green marbles"'],
      ['src="blue.jpg"', 'src="blue.jpg" alt="Blue marbles"'],
    ),
    ...edit('site.css', ['#bbbbbb', '#555555']),
  },
};
