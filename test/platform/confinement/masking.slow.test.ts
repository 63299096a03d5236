import { execFileSync } from 'node:child_process';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { findSecrets } from '../../../platform/checkouts/copied-secrets.ts';
import { createMasker } from '../../../platform/confinement/masker.ts';
import { writeFiles } from '../../support/files.ts';
import { git, repository } from '../../support/pawl.ts';

/** The masker of a run that copies these files in. */
async function maskerFor(copied, committed = {}) {
  const root = repository({ 'README.md': 'A shop\n', ...committed });
  const copy = [...new Set(Object.keys(copied).map((path) => path.split('/')[0]))];
  const start = { root, project: writeFiles(root, copied), head: git(root, 'rev-parse', 'HEAD') };
  const { credentials, settings } = await findSecrets({ config: { copy }, repository: start });
  const masker = createMasker();
  masker.add(credentials);
  masker.addSettings(settings);
  return masker;
}

const through = (command) => (input) => execFileSync('sh', ['-c', command], { input, encoding: 'utf8' });

describe('a credential is masked', () => {
  const password = 'Zq7&xv/Kp2"wT9<mRb4ü8Ln5';
  const masker = createMasker();
  masker.add([password]);
  const bytes = (text) => Buffer.from(text);

  test.each([
    ['in JSON, twice escaped', (text) => JSON.stringify(JSON.stringify(text))],
    ["in Go's and PHP's JSON", (text) => JSON.stringify(text).replace('&', '\\u0026').replace('/', '\\/')],
    ['in a form', (text) => String(new URLSearchParams({ p: text }))],
    ['in HTML', (text) => text.replace('&', '&amp;').replace('"', '&quot;').replace('<', '&#60;')],
    ['in upper case', (text) => text.toUpperCase()],
    ['with colours inside', (text) => `${text.slice(0, 5)}\x1b[7m${text.slice(5, 12)}\x1b[27m${text.slice(12)}`],
    ['wrapped', (text) => text.replace(/.{7}/g, '$&\n  ')],
    ['cut short', (text) => `${text.slice(0, 15)}…`],
    ['without its start', (text) => `...${text.slice(-13)}`],
    ['backwards', (text) => [...text].reverse().join('')],
    ['in UTF-16', (text) => Buffer.from(text, 'utf16le').toString()],
    ['in hex', (text) => bytes(text).toString('hex')],
    ['as a Buffer', (text) => inspect(bytes(text))],
    ['as numbers', (text) => inspect(new Uint8Array(bytes(text)))],
    ['by od', through('od -An -tx1')],
    ...['a:', 'ab:', 'abc:'].flatMap((user) => [
      [`in Base64 after ${user}`, (text) => bytes(`${user}${text}\n`).toString('base64')],
      [`in Base64 for URLs after ${user}`, (text) => bytes(`${user}${text}`).toString('base64url')],
    ]),
  ])('%s', (_how, print) => {
    const masked = masker.mask(`before (${print(password)}) after`);
    expect(masked).toMatch(/^before \(.*\*\*\*.*\) after$/s);
    expect(masked.replace(/before|after|Buffer|Uint8Array|\W/g, '').length).toBeLessThanOrEqual(8);
  });

  test('in the lines of a dump', () => {
    const masker = createMasker();
    masker.add(['Zq7xvKp2wT9mRb48Ln']);
    expect(masker.mask(through('od -c')('SECRET=Zq7xvKp2wT9mRb48Ln\n'))).toMatch(/^\*\*\*\n\*\*\* +\\n\n\d+\n$/);
  });

  test('even if it repeats itself', () => {
    const masker = createMasker();
    masker.add(['a1'.repeat(500)]);
    expect(masker.mask('a1'.repeat(500_000)).replaceAll('*', '')).toBe('');
  });
});

describe('the secrets of `copy`', () => {
  const filler = Array.from({ length: 9000 }, (_, index) => `{"id": ${index}, "title": "Product ${index}"}\n`).join('');

  test.each([
    ['private/deep/db.env', 'DB_PASS=hunter2\n', 'hunter2'],
    ['private/token', 'u8Yh+2kLq/0Zx71mNbVc3w==\n', 'u8Yh+2kLq/0Zx71'],
    ['private/phrase', 'correct horse battery staple\n', 'correct horse battery staple'],
    ['private/app.yaml', 'mail:\n  login: tiger lily 44 # old\n', 'tiger lily 44'],
    ['private/app.json', '{"db":{"port":1,"dbPassword":"a\\"quoted\\"one"}}', 'a"quoted"one'],
    ['private/app.xml', '<db><password>sesame-open</password></db>', 'sesame-open'],
    ['private/client.js', 'connect({ password: "sesame-open" });', 'sesame-open'],
    ['private/secret.yaml', `data:\n  login: ${btoa('sesame-open')}\n`, 'sesame-open'],
    ['private/large.jsonl', `${filler}{"apiKey": "k29dLq0Zx71mNbVc"}\n`, 'k29dLq0Zx71mNbVc'],
    [
      'private/id',
      '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq\nhkiGwwBAQEF\n-----END PRIVATE KEY-----\n',
      'hkiGwwBAQEF',
    ],
    ['.netrc', 'machine example.test login me password sesame\n', 'sesame'],
    ['.env', 'DATABASE_URL=postgres://app:open%40sesame@db/app\n', 'open@sesame'],
    ['.env', 'DB="Server=db;Password=sesame;Pooling=true"\n', 'sesame'],
    ['.env', 'HOOK=https://chat.example.test/hooks/T0aB1cD2eF3gH4iJ\n', 'T0aB1cD2eF3gH4iJ'],
    ['.env', 'WIFI=onlylowercaseletters\r\n', 'onlylowercaseletters'],
    ['.env', 'PASSWORD=пароль-от-базы\n', encodeURIComponent('пароль-от-базы')],
    ['.env', Buffer.from('\ufeffTOKEN=sesame-open\r\n', 'utf16le'), 'sesame-open'],
  ])('%s, case %#', async (path, content, printed) =>
    expect((await maskerFor({ [path]: content })).mask(`got (${printed})`)).toBe('got (***)'),
  );

  test("a submodule's code, and what the commit holds, stay readable", async () => {
    const code = 'const token = readOAuth2Token;\nconst key = mergeConfigByKey(token);\n';
    const masker = await maskerFor(
      {
        'vendor/config.js': code,
        '.env': 'NODE_ENV=production\nPORT=3000\nDB_PASSWORD=postgres\nSTRIPE_SECRET_KEY=\n',
      },
      { 'app.js': 'if (mode === "production") use("postgres");\n' },
    );
    const output = `${code}production build on port 3000 with postgres lacks STRIPE_SECRET_KEY`;
    expect(masker.mask(output)).toBe(output);
  });

  test('only the whole of a credential that the commit lacks counts against a change', async () => {
    const harmless = {
      ASSETS: 'https://assets.example-store.test/v2/',
      TOKEN_URL: 'https://login.example.test/oauth/token',
      CACHE_KEY: 'lazy-images-and-fonts',
      RELEASE: '9f2c41d07be84a6c91d3',
      FIXTURE_KEY: 'c0mmitt3dF1xtureK3y',
    };
    const lines = Object.entries({ ...harmless, SIGNER: 'Xk29dLq0Zx71mNbVc3wQ' }).map((pair) => pair.join('='));
    const masker = await maskerFor({ '.env': lines.join('\n') }, { 'fixture.txt': harmless.FIXTURE_KEY });
    expect(Object.values(harmless).filter(masker.holdsCredential)).toEqual([]);
    expect(Object.values(harmless).map(masker.mask)).toEqual(Array(5).fill('***'));
    expect(['Xk29dLq0Zx71mNbVc3wQ', 'Xk29dLq0Zx71mNbVc'].map(masker.holdsCredential)).toEqual([true, false]);
  });
});
