import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { apply, page } from './support.ts';

const [A, B] = ['<script src="a.js"></script>', '<script src="b.js"></script>'];
const low = (tag) => tag.replace('>', ' fetchpriority="low">');
const deferred = (tag) => tag.replace('>', ' defer>');

describe('defer-scripts', () => {
  const defer = (html, files = {}) =>
    apply('defer-scripts', { 'index.html': html, 'a.js': 'var a;', 'b.js': 'var b;', ...files });

  test('defers external scripts, and leaves data and earlier inline scripts where they are', async () => {
    const head = (a, b) => `<script>var config;</script>${a}<script type="application/ld+json">{}</script>${b}`;
    expect((await defer(page(head(A, B)))).html).toBe(page(head(deferred(A), deferred(B))));
  });

  test('moves scripts to the end, in order, when an inline script may need them', async () => {
    const { html } = await defer(page(`<title>T</title>\n  ${A}\n  <script>a()</script>`, `<p>Text</p>\n  ${B}`));
    expect(html).toBe(page('<title>T</title>', `<p>Text</p>\n  ${low(A)}\n  <script>a()</script>\n  ${B}`));
  });

  test.each([
    [
      'a library asks whether the document is ready',
      page(`<title>T</title>${A}${B}`),
      { 'a.js': 'if (document.readyState !== "loading") go()' },
    ],
    ['a deferred script came first', page(`<script type="module">b()</script>${A}${B}`), {}],
  ])('moves them when %s', async (_, html, files) => {
    expect((await defer(html, files)).html).toContain(`<p>Text</p>\n${low(A)}\n${low(B)}\n</body>`);
  });

  test('moves them in a page without optional tags', async () => {
    expect((await defer(`${A}<script>a()</script><p>Text\n`)).html).toBe(`<p>Text\n${low(A)}\n<script>a()</script>\n`);
  });

  test.each([
    ['writes', `${A}<script>document . write("<b>")</script>`],
    ['sets the theme', `${A}<script>document.documentElement.classList.add(a)</script>`],
    ['is async', `${A}<script async src="b.js"></script>`],
    ['is an unknown third party', `${A}<script src="https://consent.example/loader.js"></script>`],
    ['handles a load', `${A}<link rel=preload href=x onload="a()">`],
    ['is in a comment', `<!--[if IE]>${A}<![endif]-->`],
  ])('leaves scripts before what %s', async (_, head) => {
    expect((await defer(page(head))).changed).toEqual([]);
  });

  test('defers those after a script that must stay', async () => {
    const { html, notes } = await defer(page(A + B), { 'a.js': 'document.write("x")' });
    expect(html).toBe(page(A + deferred(B)));
    expect(notes).toContain('line 5 stay: the <script> there writes into the page');
  });
});

describe('minify', () => {
  const filler = `/* ${'An explanation. '.repeat(400)} */\n`;
  const script = `// Copyright 2020 Example\n// Use it as you like.\n${filler}/*! keep */ function double(number) { return number * 2 + 'é'; }\n`;

  test('loads a copy that works the same and keeps its notices, beside the untouched source', async () => {
    const { files, changed, html } = await apply('minify', {
      'index.html': page(
        '<link rel=preload as=script href="a.js?v=2"><script src="a.js?v=2"></script><link rel=stylesheet href=a.css>',
      ),
      'a.js': script,
      'a.css': `/* MIT License */\n${filler}p { color: red; }`,
    });
    expect(changed).toEqual(['a.min.css', 'a.min.js', 'index.html']);
    expect(html.match(/a\.min\.\w+(\?v=2)?/g)).toEqual(['a.min.js?v=2', 'a.min.js?v=2', 'a.min.css']);
    const copy = String(files['a.min.js']);
    expect(copy).toContain('Copyright 2020 Example\nUse it as you like.\n\nkeep');
    expect(copy).not.toMatch(/explanation|number/);
    expect(runInNewContext(`${copy};double(2)`)).toBe('4é');
    expect(String(files['a.min.css'])).toBe('/*!\nMIT License\n*/\np{color:red}');
  });

  test('keeps the names of parameters that a framework reads', async () => {
    const { files } = await apply('minify', {
      'index.html': page(A),
      'a.js': `${filler}angular.module('a').run(function (clock) {})`,
    });
    expect(String(files['a.min.js'])).toContain('function(clock)');
  });

  test.each([
    ['is small', { 'a.js': 'var  a ;' }],
    ['is broken', { 'a.js': `${filler}function (` }],
    ['finds itself by name', { 'a.js': `${filler}document.querySelector('[src$="a.js"]')` }],
    ['is pinned by a hash', { 'index.html': page('<script src="a.js" integrity="sha256-x"></script>') }],
    ['has a different copy already', { 'a.min.js': 'old()' }],
  ])('leaves a script that %s', async (_, files) => {
    expect((await apply('minify', { 'index.html': page(A), 'a.js': script, ...files })).changed).toEqual([]);
  });
});

test('defer-scripts moves no script into a drawing that ends the page', async () => {
  const markup = page('<script src="a.js"></script>', '<svg><circle r="1"/><script>draw()</script></svg>');
  expect((await apply('defer-scripts', { 'index.html': markup, 'a.js': 'function draw() {}' })).html).toBe(markup);
});
