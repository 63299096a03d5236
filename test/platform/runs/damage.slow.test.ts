import { cpSync, readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { listRuns, readRecord } from '../../../platform/runs/records.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { collectGarbage } from '../../../records/gc.ts';
import { counter, set } from '../../support/counter.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { git } from '../../support/pawl.ts';
import { standingPawl } from '../../support/standing.ts';

const pawl = standingPawl();
const { api } = pawl;

describe('a damaged file', () => {
  const repo = counter([set(50)]);
  let record;
  beforeAll(async () => {
    record = await api.result(await api.start('evolve', { repo, iterations: 1 }, { id: 'hurt' }));
    await api.approve('hurt');
  });
  const lastPage = () => `journal/${readdirSync(join(pawl.home, 'store/runs/hurt/journal')).length - 1}.json`;

  test.each(['', '{"formatVersion":1,"i', 'null', '{}'])(
    'that holds %j costs no other file, and no commit',
    async (text) => {
      for (const file of ['status.json', 'context.json', 'journal/0.json', lastPage()]) {
        const store = folderStore(folder());
        cpSync(join(pawl.home, 'store'), store.folder, { recursive: true });
        await store.put(`runs/hurt/${file}`, text);
        const named = [];
        const onDamage = ({ message }) => named.push(message);
        const approved = { id: 'hurt', approval: { state: 'approved' } };
        expect((await listRuns(store, onDamage))[0]).toMatchObject(approved);
        expect(await readRecord(store, 'hurt')).toMatchObject(approved);
        await collectGarbage({ home: folder(), store, before: Date.now(), dryRun: false, onDamage });
        expect(named, file).toEqual([expect.stringContaining(`runs/hurt/${file} is damaged`)]);
        expect(readdirSync(store.locate('repositories'), { recursive: true }).join()).toContain(record.bestCommit);
      }
    },
  );

  test('is named by the commands and the inbox, which go on; and the result can still be applied', async () => {
    writeFiles(join(pawl.home, 'store/runs'), { 'ruined/status.json': '{', 'ruined/journal/0.json': '{' });
    for (const file of ['status.json', 'context.json', 'journal/1.json', 'report.md'])
      truncateSync(join(pawl.home, 'store/runs/hurt', file), 9);
    rmSync(join(pawl.home, 'store/runs/hurt/journal/2.json'));
    for (const args of [['status'], ['inbox'], ['gc', '--dry-run']])
      expect(await pawl.run(args)).toMatchObject({
        exitCode: 0,
        stderr: expect.stringMatching(/ruined\/\S+ is damaged/),
      });
    expect(await pawl.run(['status', 'ruined'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^pawl: \S+0\.json is damaged[^\n]*$/),
    });
    expect((await pawl.run(['report', 'hurt'])).stdout).toMatch(
      /1\.json is damaged.*2\.json is damaged: it is missing/s,
    );
    const inbox = await fetch(readFileSync(join(pawl.home, 'inbox/address'), 'utf8'));
    expect([inbox.status, await inbox.text()]).toEqual([200, expect.stringContaining('ruined/status.json is damaged')]);

    await api.approve('hurt', { apply: true });
    expect(git(repo, 'rev-parse', 'pawl/hurt')).toBe(record.bestCommit);
  });
});
