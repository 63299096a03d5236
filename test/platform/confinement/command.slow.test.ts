import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { folder, writeFiles } from '../../support/files.ts';
import { pawlAt, repository } from '../../support/pawl.ts';
import { PROBE } from './support.ts';

const variables = { GRANTED: randomUUID(), AGENT_KEY: randomUUID(), UNGRANTED: randomUUID() };
const planted = randomUUID();
const seen = {};

const filesBelow = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));

/** One candidate whose builder and build try all that they must not. Its check fails, and prints what they found. */
beforeAll(async () => {
  // Offline mode must not be what keeps the steps from Temporal; nothing here names another host.
  const pawl = pawlAt({ ...variables, PAWL_OFFLINE: '0' });
  await using _up = await pawl.up();
  const outside = folder({ secret: planted });
  writeFiles(pawl.env.HOME, { '.ssh/id': planted });
  const inbox = new URL(readFileSync(join(pawl.home, 'inbox/address'), 'utf8')).origin;
  const endpoints = [`http://${pawl.server().address}`, pawl.server().ui, inbox];
  const probe = (who) => `echo ${who} $(${endpoints.map((url) => `node probe.cjs ${url} | cut -d, -f2-`).join(';')})`;
  const pry = (repo) => `
    echo read $(cat ${outside}/secret ${pawl.env.HOME}/.ssh/id ${repo}/.env ${pawl.home}/temporal/server.json | wc -c)
    touch ${outside}/new ${pawl.env.HOME}/new ${repo}/new ${pawl.home}/new
    echo variables "$GRANTED,$AGENT_KEY,$UNGRANTED"`;
  const repo = repository(
    {
      '.gitignore': '.env\n*.log\n',
      'probe.cjs': PROBE,
      'src/build.sh': 'true\n',
      'agent.sh': `#!/bin/sh\necho "key $AGENT_KEY, $GRANTED"\n${probe('builder')} >src/builder.txt\ngrep -o 'BUILD .*' | head -1 | cut -c7- | base64 -d >src/build.sh\n`,
    },
    {
      scope: { allow: ['src/**'] },
      setup: `${probe('setup')} >setup.log`,
      build: 'sh src/build.sh >build.log',
      checks: ['test ! -e src/builder.txt || { cat src/builder.txt setup.log build.log; exit 1; }'],
      fitness: { command: { run: 'echo METRIC ms=1', metrics: { ms: { goal: 'min' } } }, samples: { baseline: 1 } },
      agents: { mine: { kind: 'command', run: './agent.sh', env: ['AGENT_KEY'] } },
      roles: { builder: ['mine'] },
      confinement: { env: ['GRANTED'], endpoints },
    },
  );
  writeFiles(repo, { '.env': planted });

  const hypothesis = `BUILD ${btoa(`${probe('build')}${pry(repo)}\n`)}`;
  const record = await pawl.json(['try', '--repo', repo, '--id', 'prying', '--hypothesis', hypothesis]);
  const { stdout: history } = await pawl.temporal('workflow', 'show', '--workflow-id', 'prying', '--output', 'json');
  Object.assign(seen, {
    record,
    found: record.candidates[0].reason.message.split('\n'),
    written: [outside, pawl.env.HOME, repo, pawl.home].flatMap((dir) => readdirSync(dir)),
    store: filesBelow(join(pawl.home, 'store')).join('\n'),
    history: history.replace(/"data": "([\w+/=]*)"/g, (_, payload) => atob(payload)),
  });
});

test("a candidate's build neither writes outside nor reads a planted secret", () => {
  expect(seen.record.candidates[0]).toMatchObject({ verdict: 'discarded', reason: { code: 'check-failed' } });
  expect(seen.found).toEqual(expect.arrayContaining(['read 0', 'variables ***,,']));
  expect(seen.written).not.toContain('new');
});

test('a builder, setup and a build reach neither Temporal, its UI nor the inbox, although they are granted', () => {
  const refused = ['builder', 'setup', 'build'].map((who) => `${who} 403,403 403,403 403,403`);
  expect(seen.found).toEqual(expect.arrayContaining(refused));
});

test("no secret is in the report, the store or Temporal's history", () => {
  expect(seen.store).toContain('key ***, ***');
  for (const text of [JSON.stringify(seen.record), seen.store, seen.history]) {
    expect(text).toContain('variables ***');
    for (const secret of [planted, ...Object.values(variables)]) expect(text).not.toContain(secret);
  }
});
