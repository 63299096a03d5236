import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/files.ts';
import { cleanEnv, pawlAt, repository } from '../support/pawl.ts';

const pawl = pawlAt();

test('doctor names what is missing and how to get it', async () => {
  const agents = {
    main: { kind: 'codex', bin: 'no-codex' },
    hosted: { kind: 'api', model: 'm', apiKeyEnv: 'UNSET_KEY' },
  };
  const repo = repository({}, { agents, fitness: { lighthouse: { serve: '.' } } });
  const { exitCode, stdout } = await pawl.run(['doctor', '--repo', repo], {
    env: { ...pawl.env, CHROME_PATH: '/no/chrome' },
  });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /ok +git.*missing +browser: CHROME_PATH.*ok +confinement.*npm install -g @openai\/codex.*UNSET_KEY is not set/s,
  );
});

test("a user's state folders share the machine's locks, unless PAWL_LOCKS says otherwise", async () => {
  const { HOME } = cleanEnv();
  const locksOf = async (env) =>
    /machine locks: (.*)/.exec((await pawlAt({ HOME, ...env }).run(['doctor', '--repo', HOME])).stdout)?.[1];
  const [volume, file] = [folder(), join(folder({ file: '' }), 'file')];
  const [first, second, named, wrong] = await Promise.all(
    [{}, {}, { PAWL_LOCKS: volume }, { PAWL_LOCKS: file }].map(locksOf),
  );
  expect(first).toContain(HOME);
  expect([second, named]).toEqual([first, volume]);
  expect(wrong).toMatch(/cannot keep locks in .* Set PAWL_LOCKS/);
});
