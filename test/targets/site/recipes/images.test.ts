import { createHash } from 'node:crypto';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { apply, page, photo } from './support.ts';

const png = await photo(300, 200).png({ compressionLevel: 0 }).toBuffer();
const IMG = '<img src="a.png" alt="A">';
const sizeOf = async (bytes) => (await sharp(bytes).metadata()).autoOrient;

describe('webp-images', () => {
  test('points images, preloads and used backgrounds at copies, and keeps the originals', async () => {
    const markup = (ext) =>
      page(
        `<link rel=preload as=image href="gr%C3%B6ße.${ext}"><link rel=stylesheet href=css/a.css>`,
        `<img src="gr%C3%B6ße.${ext}"><p style="background: url(b.${ext})">Text</p>`,
      );
    const css = (ext) => `p { background: url('../b.${ext}') }\r\n.unused { background: url(../c.png) }`;
    const site = { 'index.html': markup('png'), 'css/a.css': css('png'), 'größe.png': png, 'b.png': png, 'c.png': png };
    const { html, files, changed } = await apply('webp-images', site);
    expect(changed).toEqual(['b.webp', 'css/a.css', 'größe.webp', 'index.html']);
    expect(html).toBe(markup('webp'));
    expect(String(files['css/a.css'])).toBe(css('webp'));
    expect(files['b.webp'].length).toBeLessThan(png.length / 10);
  });

  test('offers a phone a narrower copy of a wide, fluid image, turned as its camera says', async () => {
    const { html, files } = await apply('webp-images', {
      'index.html': page('<style>img { max-width: 100%; height: auto }</style>', '<img src="a.jpg">'),
      'a.jpg': await photo(100, 1200).withMetadata({ orientation: 6 }).jpeg({ quality: 100 }).toBuffer(),
    });
    expect(html).toContain(
      '<img src="a.webp" width="1200" height="100" srcset="a-800w.webp 800w, a.webp 1200w" sizes="100vw">',
    );
    expect(await sizeOf(files['a.webp'])).toEqual({ width: 1200, height: 100 });
    expect(await sizeOf(files['a-800w.webp'])).toEqual({ width: 800, height: 67 });
  });

  test.each([
    ['a script names', { 'index.html': page('<script>if (image.src.endsWith("a.png")) go()</script>', IMG) }],
    ['has its own choices', { 'index.html': page('', `<picture>${IMG}</picture>`) }],
    ['is no image', { 'a.png': 'x'.repeat(20_000) }],
    ['is cut short', { 'a.png': png.subarray(0, 20_000) }],
    ["would take another file's name", { 'a.webp': 'other' }],
  ])('leaves an image that %s', async (_, files) => {
    expect((await apply('webp-images', { 'index.html': page('', IMG), 'a.png': png, ...files })).changed).toEqual([]);
  });
});

describe('compress-images', () => {
  const compress = (files) =>
    apply('compress-images', files, { items: Object.keys(files).map((name) => ({ url: `/${name}` })) });

  test("keeps a PNG's pixels, and a JPEG's orientation", async () => {
    const jpeg = await photo(300, 200).withMetadata({ orientation: 6 }).jpeg({ quality: 100 }).toBuffer();
    const { files, changed } = await compress({ 'a.png': png, 'b.jpg': jpeg });
    expect(changed).toEqual(['a.png', 'b.jpg']);
    expect((await sharp(files['a.png']).raw().toBuffer()).equals(await sharp(png).raw().toBuffer())).toBe(true);
    expect(await sizeOf(files['b.jpg'])).toEqual({ width: 200, height: 300 });
  });

  test('leaves fine grain that would be smeared', async () => {
    const noise = createHash('shake256', { outputLength: 100 * 100 * 3 }).digest();
    const grain = sharp(noise, { raw: { width: 100, height: 100, channels: 3 } });
    const { changed, notes } = await compress({
      'a.jpg': await grain.jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer(),
    });
    expect(changed).toEqual([]);
    expect(notes).toContain('a.jpg gets no smaller without visible loss');
  });
});

describe('size-images', () => {
  const size = (css, body) => apply('size-images', { 'index.html': page(`<style>${css}</style>`, body), 'a.png': png });

  test.each([
    ['', ' width="300" height="200"'],
    ['img { width: 50%; height: auto }', ' width="300" height="200"'],
    ['.card img { width: 50% }', ' style="height: auto" width="300" height="200"'],
    ['.elsewhere img { height: 9px }', ' width="300" height="200"'],
    ['.card > img { height: 9px }', ''],
    ['@media (min-width: 9px) { img { max-height: 9px } }', ''],
  ])('keeps the shown size under "%s"', async (css, added) => {
    expect((await size(css, `<div class=card>${IMG}</div>`)).html).toContain(`<img src="a.png" alt="A"${added}>`);
  });

  test('loads images lazily after the first three', async () => {
    const { html } = await size('', IMG.repeat(5));
    expect(html.match(/<img[^>]*>/g).map((tag) => tag.includes('loading="lazy"'))).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
  });
});

describe('largest-paint', () => {
  const hurry = (html, snippet) =>
    apply('largest-paint', { 'index.html': html, 'a.png': png }, { items: [{ snippet }] });

  test('hurries the image that Lighthouse names', async () => {
    const { html } = await hurry(
      page('', '<img src=b.png alt=A><img src=a.png alt=A loading=lazy>'),
      '<img src="/a.png" alt="A">',
    );
    expect(html).toContain('<img src=b.png alt=A><img src=a.png alt=A loading="eager" fetchpriority="high">');
  });

  test('preloads a background, unless it depends on the screen', async () => {
    const withStyle = (css) =>
      hurry(page(`<style>${css}</style>`, '<div class="hero">Text</div>'), '<div class="hero">');
    const rule = '.hero { background: url(a.png) }';
    expect((await withStyle(rule)).html).toContain(
      'utf-8">\n  <link rel="preload" as="image" href="a.png" fetchpriority="high">',
    );
    expect((await withStyle(`@media (min-width: 50em) { ${rule} }`)).changed).toEqual([]);
  });
});
