import { describe, expect, test } from 'vitest';
import { rankPages } from '../../../../targets/site/behaviour/neighbours.ts';
import { compareAccess, isJunk } from '../../../../targets/site/behaviour/rules/access.ts';
import { conclude } from '../../../../targets/site/behaviour/rules/compare.ts';
import { compareContent, matchItems } from '../../../../targets/site/behaviour/rules/content.ts';
import { rankControls } from '../../../../targets/site/behaviour/rules/controls.ts';
import { compareRules } from '../../../../targets/site/behaviour/rules/deletions.ts';
import { createScriptComparer, spellRule } from '../../../../targets/site/behaviour/sources.ts';

const kinds = (differences) => differences.filter(({ severity }) => severity !== 'noted').map(({ kind }) => kind);

describe('scripts', () => {
  const compare = async (before, after, ran = []) => {
    const loaded = (sources) => sources.map((hash) => ({ hash, name: 'app.js', ran }));
    return kinds(await createScriptComparer(async (hash) => hash)(loaded(before), loaded(after), loaded(before)));
  };
  const guard = 'if (!form.checkValidity()) return;';
  const submit = (first) => `function send(form) { ${first} form.submit(); }`;

  test.for([
    [
      'minified',
      ['function f(user) { if (false) debug.log(); return user["name"] + "a" + "b"; }'],
      ['function f(u){return u.name+"ab"}'],
    ],
    [
      'bundled',
      ['function helper() {}', 'onclick = () => helper(a.b);'],
      ['(() => { function helper() {} onclick = () => helper(a.b) })()'],
    ],
    [
      'wrapped',
      [submit(guard)],
      [`addEventListener('DOMContentLoaded', () => { ${submit(guard)} window.send = send; })`],
    ],
  ])('lose nothing when %s', async ([, before, after]) => expect(await compare(before, after)).toEqual([]));

  test('lose a guard that never fired, but not code that ran', async () => {
    expect(await compare([submit(guard)], [submit('')])).toEqual(['deleted-script']);
    expect(await compare([submit(guard)], [submit('')], [[0, 1000]])).toEqual([]);
  });

  test('lose one of two statements that have all their names in common', async () => {
    const close = 'menu.classList.remove("open");';
    expect(
      await compare(
        [`onblur = () => { ${close} }; onkeyup = () => { ${close} }`],
        [`onblur = () => { ${close} }; onkeyup = () => {}`],
      ),
    ).toEqual(['deleted-script']);
  });

  test('may not begin to mention the host that they are measured on', async () => {
    expect(await compare(['start()'], ['if (location.hostname !== "127.0.0.1") start()'])).toEqual(['cloaking']);
  });
});

describe('style rules', () => {
  const rule = (selector, more = {}) => ({
    sheet: 'site.css',
    within: [],
    selector,
    properties: ['color'],
    used: false,
    ...more,
  });
  const compare = (before, after) => kinds(compareRules(before, after, spellRule));

  test('are the same however they are spelled', () => {
    const before = [rule('*::before'), rule('li:nth-child(even)', { within: ['@media (min-width: 40em)'] })];
    const after = [
      rule('::before', { within: ['@media all'] }),
      rule('li:nth-child(2n)', { within: ['@media (width >= 40em)'] }),
    ];
    expect(compare(before, after)).toEqual([]);
  });

  test('are lost if their sheet is left for print', () => {
    expect(compare([rule('a')], [rule('a', { within: ['@media print'] })])).toEqual(['deleted-style']);
  });

  test('may go if the screenshot would have shown it', () => {
    expect(compare([rule('a', { used: true })], [])).toEqual([]);
    expect(compare([rule('a', { used: true, properties: ['position'] })], [])).toEqual(['deleted-style']);
  });
});

describe('text', () => {
  const text = (name, y = 0, more = {}) => ({
    kind: 'text',
    name,
    place: `.${y}`,
    box: { x: 0, y, width: 90, height: 20 },
    contrast: 7,
    ...more,
  });
  const compare = (originals, candidate) => kinds(compareContent(matchItems(originals, candidate)));

  test.for([
    ['split over elements', [text('Free'), text('returns')], []],
    ['pushed down by a label', [text('Email'), text('Free returns', 40)], []],
    ['pushed far down', [text('Free returns', 400)], ['layout']],
    ['faded', [text('Free returns', 0, { contrast: 1.2 })], ['legibility']],
    ['reworded', [text('Cheap returns')], ['wording']],
    ['cut short', [text('Free')], ['content']],
  ])('%s', ([, candidate, found]) => expect(compare([[text('Free returns')]], candidate)).toEqual(found));

  test('may wrap to the next line after a label, and not without one', () => {
    const last = text('Send', 0, { box: { x: 300, y: 0, width: 90, height: 20 } });
    expect(compare([[last]], [text('Email'), text('Send', 20)])).toEqual([]);
    expect(compare([[last]], [text('Send', 20)])).toEqual(['layout']);
  });

  test('that differs on each visit may say anything, but not nothing', () => {
    expect(compare([[text('12')], [text('34')]], [text('56')])).toEqual([]);
    expect(compare([[text('12')], [text('34')]], [])).toEqual(['content']);
  });
});

test('a label is junk if it says only what sort of thing it is on', () => {
  expect(
    ['Image', 'image 3', 'An icon', 'click here', '...', '', 'IMG_2041.JPG'].filter((label) => !isJunk(label)),
  ).toEqual([]);
  expect(['Close', 'Photo of the harbour', '検索', 'Next page', 'Page 12'].filter(isJunk)).toEqual([]);
});

test('a field may be labelled "Name", and a picture may not', () => {
  const look = (...labels) => ({ labels, tree: [] });
  const judge = (field) => kinds(compareAccess([look()], look({ text: 'Name:', target: '', field }), []));
  expect([judge(true), judge(false)]).toEqual([[], ['label']]);
});

test('one control of each family comes before a second of any, and one link stands for all', () => {
  const controls = ['link', 'link', 'tab', 'tab', 'menu'].map((family) => ({ family, plain: family === 'link' }));
  const order = (tried) => rankControls(controls, tried).map(({ family }) => family);
  expect(order([])).toEqual(['tab', 'menu', 'link', 'tab']);
  expect(order([controls[2]])[0]).toBe('menu');
});

test('a page with a changed file that nothing else loads is visited first', () => {
  const sharer = (path, ...files) => ({ path, files, changed: files });
  const sharers = [sharer('/', '/a.css'), sharer('/b', '/a.css'), sharer('/c', '/a.css', '/c.js')];
  expect(rankPages(['/'], ['/a.css'], ['/d', '/b'], sharers, 2)).toEqual(['/c', '/b', '/d']);
});

test('a result is bounded, and keeps the worst findings', () => {
  const finding = (severity) => ({ severity, kind: 'content', page: '/', message: 'x'.repeat(5000) });
  const { verdict, findings } = conclude([...Array(500).fill(finding('noted')), finding('broken')]);
  expect([verdict, findings[0].severity]).toEqual(['broken', 'broken']);
  expect(JSON.stringify(findings).length).toBeLessThan(15_000);
});
