import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { folder } from '../../../support/files.ts';
import { apply, page, photo } from './support.ts';

const VIEWPORT = '<meta name="viewport" content="width=device-width, initial-scale=1">';
const site = (lighthouse, more = {}) => ({ keys: { fitness: { lighthouse }, ...more } });

describe('a page keeps its bytes', () => {
  test.each([
    ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
    ['a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['Latin-1', (text) => Buffer.from(text, 'latin1')],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('with %s', async (_, save) => {
    const html = (meta, more) => page(`${meta}<title>Größe 🌊</title>\n  <SCRIPT SRC='a.js'${more} ></SCRIPT>`);
    const dir = folder({ 'index.html': save(html('', '')), 'a.js': save('var a = "ö";') });
    await apply('viewport', dir);
    const { files } = await apply('defer-scripts', dir);
    expect(files['index.html']).toEqual(save(html(`${VIEWPORT}\n  `, ' defer')));
  });

  test('in any soup of tags, where nothing is lost or doubled', async () => {
    const png = await photo(8, 8).png().toBuffer();
    const piece = fc.constantFrom(
      ...[
        '<html>',
        '<head>',
        '</head>',
        '<body>',
        '</body>',
        '</html>',
        '<p>',
        '</p>',
        '<b>',
        '</b>',
        '<table>',
        '<td>',
      ],
      ...[
        '<svg>',
        '</svg>',
        '<template>',
        '</template>',
        '<noscript>',
        '</noscript>',
        '<!--',
        '-->',
        '\r\n',
        '\n  ',
        'é🌊',
      ],
      ...[
        '<script src=a.js></script>',
        '<script>a()</script>',
        '<link rel=stylesheet href=a.css>',
        '<img src="a.png"/>',
      ],
      ...['<body class=a>', '<style>p{top:0}</style>', '<base href=/>', '<link rel=stylesheet>', '<img>'],
    );
    const recipe = fc.constantFrom('critical-css', 'defer-scripts', 'size-images');
    const property = fc.asyncProperty(recipe, fc.array(piece, { maxLength: 14, size: 'max' }), async (name, pieces) => {
      const { html } = await apply(name, {
        'index.html': pieces.join(''),
        'a.js': '',
        'a.css': 'p{top:0}',
        'a.png': png,
      });
      const count = (text, part) => text.split(part).length;
      for (const part of ['é🌊', 'a()', 'a.js', 'a.png', '<p>'])
        expect(count(html, part)).toBe(count(pieces.join(''), part));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('sources', () => {
  test.each([
    ['/docs', 'www/docs/index.html'],
    ['/about?tab=1', 'www/about.html'],
    ['/caf%C3%A9.html', 'www/café.html'],
    ['/any/route', 'www/app.html'],
  ])('%s is %s', async (route, path) => {
    const files = Object.fromEntries(
      ['docs/index', 'about', 'café', 'app'].map((name) => [`www/${name}.html`, page('')]),
    );
    const { changed } = await apply('viewport', files, site({ serve: 'www', pages: [route], fallback: 'app.html' }));
    expect(changed).toEqual([path]);
  });

  test("a build's output is left alone, even if it is committed", async () => {
    const files = { 'index.html': page(''), 'dist/index.html': page('') };
    const { changed, notes } = await apply('viewport', files, site({ serve: 'dist' }, { build: 'make' }));
    expect(changed).toEqual([]);
    expect(notes).toContain('/ is not served from an HTML source file');
  });

  test("Vite's page and public folder are edited, and what it compiles is not", async () => {
    const files = {
      'package.json': '{ "devDependencies": { "vite": "7" } }',
      'index.html': page('<link rel=stylesheet href=/src/a.css><link rel=stylesheet href=/b.css>'),
      'src/a.css': 'p{top:0}',
      'public/b.css': 'p{left:0}',
    };
    const { html } = await apply('critical-css', files, site({ serve: 'dist' }, { build: 'vite build' }));
    expect(html.match(/data-critical="[^"]*"/g)).toEqual(['data-critical="/b.css"']);
  });

  test('nothing is read through a link or from above the project', async () => {
    const head = '<link rel=stylesheet href=link.css><link rel=stylesheet href="..%2Fsecret.css">';
    const root = folder({ 'secret.css': 'p{top:0}', 'project/index.html': page(head) });
    symlinkSync('../secret.css', join(root, 'project/link.css'));
    expect((await apply('critical-css', join(root, 'project'))).changed).toEqual([]);
  });
});

describe('scope', () => {
  const long = `/* ${'Words. '.repeat(900)} */ var a;`;
  const files = {
    'index.html': page('<script src=a.js></script><script src=lib/b.js></script>'),
    'a.js': long,
    'lib/b.js': long,
  };

  test.each([
    [{ deny: ['lib'] }, ['a.min.js', 'index.html']],
    [{ maxFiles: 1 }, []],
    [{ maxMegabytes: 0.000_001 }, []],
    [{ allow: ['**/*.js'] }, []],
  ])('%j is kept to', async (scope, changed) => {
    expect((await apply('minify', files, { keys: { scope } })).changed).toEqual(changed);
  });

  test('no copy is made of a file that `copy` brings in', async () => {
    expect((await apply('minify', files, { keys: { copy: ['a.js'] } })).changed).toEqual([
      'index.html',
      'lib/b.min.js',
    ]);
  });
});
