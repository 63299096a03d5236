import { describe, expect, test } from 'vitest';
import { apply, page } from './support.ts';

const LINK = '<link rel="stylesheet" href="css/a.css">';
const LATER = `media="print" onload="this.media='all'" onerror="this.media='all'"`;
const inlined = ({ html }) => /<style data-critical[^>]*>(.*?)<\/style>/s.exec(html)?.[1];
const critical = (css, body, more = {}) =>
  apply('critical-css', { 'index.html': page(LINK, body), 'css/a.css': css, ...more });

describe('critical-css', () => {
  test('puts the used rules before the link, which keeps its place and its whole sheet', async () => {
    const { html, changed } = await critical('p, .gone { color: red }\n.menu { top: 0 }\np:hover { color: blue }');
    expect(changed).toEqual(['index.html']);
    const style = '<style data-critical="css/a.css">p{color:red}</style>';
    expect(html).toBe(
      page(`${style}\n  <link rel="stylesheet" href="css/a.css" ${LATER}>\n  <noscript>${LINK}</noscript>`),
    );
  });

  test.each([
    [
      'a media query',
      '@media (min-width:9px){p{top:0}.x{top:0}}@media print{p{top:1px}}',
      '@media(min-width:9px){p{top:0}}',
    ],
    ['the order of layers', '@layer a{.x{top:0}}@layer b{p{top:0}}', '@layer a{}@layer b{p{top:0}}'],
    [
      'a used animation',
      'p{animation:a 1s}@keyframes a{to{top:0}}@keyframes b{to{top:0}}',
      'p{animation:a 1s}@keyframes a{to{top:0}}',
    ],
    ['a selector that voids its rule', '.x:-moz-any-link,.y,p{top:0}', '.x:-moz-any-link,p{top:0}'],
    [
      'negations and alternatives',
      'p:not(.x){top:0}:is(.x,p){left:0}:is(.x,.y){top:0}',
      'p:not(.x){top:0}:is(.x,p){left:0}',
    ],
    [
      'a prefix that stands alone',
      'p{-webkit-line-clamp:2;display:-ms-flexbox;display:flex}',
      'p{-webkit-line-clamp:2;display:flex}',
    ],
    ['text as text', 'p:after{content:"</style>é"}', 'p:after{content:"<\\/style>\\e9"}'],
    ['an import that browsers ignore out', '.x{top:0}@import "b.css";p{top:0}', 'p{top:0}'],
  ])('keeps %s', async (_, css, expected) => {
    expect(inlined(await critical(css))).toBe(expected);
  });

  test('keeps escaped names, and those that a script spells or begins', async () => {
    const body = `<p class="md:flex">Text</p><script>document.body.className = 'open tone-' + 1</script>`;
    const result = await critical('.md\\:flex{top:0}.open{top:0}.tone-1{top:0}.other{top:0}', body);
    expect(inlined(result)).toBe('.md\\:flex{top:0}.open{top:0}.tone-1{top:0}');
  });

  test('keeps only the layout of what a late script adds to a full page', async () => {
    const body = `${'<p>Text</p>'.repeat(100)}<script>chart.className = 'wide'</script>`;
    expect(inlined(await critical('.wide{width:9px;color:red}', body))).toBe('.wide{width:9px}');
  });

  test('follows imports, and writes addresses from where the page is', async () => {
    const css =
      '@import url(https://fonts.example/css?family=A);@import "parts/b.css" screen;p{background:url(data:,x),url(/r.png)}';
    const result = await critical(css, undefined, { 'css/parts/b.css': 'p{background:url("../../img/a b.png?v=1")}' });
    expect(inlined(result)).toBe(
      '@media screen{p{background:url(img/a%20b.png?v=1)}}p{background:url(data:,x),url(/r.png)}',
    );
  });

  test("loads a font service later, linked or imported, but not another host's layout", async () => {
    const head =
      '<link rel=stylesheet href=//cdn.example/grid.css><style>@import "https://fonts.example/a";p{top:0}</style>';
    const { html } = await apply('critical-css', { 'index.html': page(head) });
    expect(html).toContain(`grid.css><link rel="stylesheet" href="https://fonts.example/a" ${LATER}>`);
    expect(html).toContain('</noscript><style>p{top:0}</style>');
  });

  test.each([
    [
      'a content security policy',
      { 'index.html': page(`<meta http-equiv="Content-Security-Policy" content="">${LINK}`) },
    ],
    ['a policy that its host sends', { _headers: "/*\n  Content-Security-Policy: default-src 'self'" }],
    ['a theme that can be switched', { 'index.html': page('<link id=theme rel=stylesheet href=css/a.css>') }],
    ['a link before the charset', { 'index.html': `${LINK}<meta charset=utf-8><p>Text` }],
    ['an import circle', { 'css/a.css': '@import "a.css";' }],
    ['a missing semicolon', { 'css/a.css': 'p{color:red top:0}' }],
    ['rules in a legacy encoding', { 'css/a.css': Buffer.from('p:after{content:"é"}', 'latin1') }],
    ['too much to inline', { 'css/a.css': `p{background:url(data:,${'x'.repeat(60_000)})}` }],
  ])('leaves a page with %s alone', async (_, files) => {
    expect((await critical('p{top:0}', undefined, files)).changed).toEqual([]);
  });
});

test('font-display swaps text fonts, and neither icons nor a choice already made', async () => {
  const face = (family, more = '') =>
    `@font-face {\r\n  font-family: ${family};${more}\r\n  src: url(a.woff2);\r\n}\r\n`;
  const others = face('"Font Awesome"') + face('Mono', ' font-display: block;');
  const { files, html } = await apply('font-display', {
    'index.html': page(`${LINK}<link rel=stylesheet href="https://fonts.googleapis.com/css?family=A">`),
    'css/a.css': '@import "b.css";',
    'css/b.css': `\uFEFF${face('Body')}${others}`,
  });
  expect(String(files['css/b.css'])).toBe(`\uFEFF${face('Body', '\r\n  font-display: swap;')}${others}`);
  expect(html).toContain('family=A&amp;display=swap"');
});
