import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../config/load.ts';
import { FORMAT_VERSION } from '../../domain/formats.ts';
import { Proposal } from '../../domain/proposals/proposal.ts';
import { RunRecord } from '../../domain/record.ts';
import { readContext } from '../../platform/runs/context.ts';
import { listRuns, readRecord, recordKeys } from '../../platform/runs/records.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { writeReports } from '../../records/reports.ts';
import { pendingFile } from '../../scan/proposals/pending.ts';
import { workflowBundle } from '../../workers/bundle.ts';
import { folder, writeFiles } from '../support/files.ts';
import { pawlAt } from '../support/pawl.ts';

const cwd = join(import.meta.dirname, 'fixtures');
const moments = globSync('*/*.json.gz', { cwd }).flatMap((file) =>
  JSON.parse(gunzipSync(readFileSync(join(cwd, file)))).map((moment, index) => ({
    ...moment,
    name: `${file} ${index}`,
  })),
);

describe('recorded histories', () => {
  const histories = moments.flatMap((moment) => moment.histories);
  const typeOf = ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name;
  const has = (event) => (each) => each.history.events.some((other) => `${event}EventAttributes` in other);
  Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { filter: 'off' } } });

  async function failuresOf(code, replayed) {
    const results = await Array.fromAsync(Worker.runReplayHistories({ workflowBundle: { code } }, replayed));
    expect(results).toHaveLength(replayed.length);
    return results.flatMap(({ workflowId, error }) => (error ? `${workflowId}: ${error}` : []));
  }

  test('hold every workflow, open gates, a hold, a failure, a cancellation and continue-as-new', () => {
    const exported = readFileSync(join(import.meta.dirname, '../../workflows/index.ts'), 'utf8').match(/(?<=\{ )\w+/g);
    expect(new Set(histories.map(typeOf))).toEqual(new Set(exported));
    const waiting = moments.flatMap(({ records }) => records.filter(({ phase }) => phase === 'waiting'));
    expect(new Set(waiting.map(({ workflow }) => workflow))).toEqual(
      new Set(['escalation', 'evolve', 'experiment', 'fuse', 'proposal', 'review']),
    );
    for (const event of [
      'workflowPropertiesModified',
      'workflowExecutionFailed',
      'workflowExecutionCanceled',
      'workflowExecutionContinuedAsNew',
    ])
      expect(histories.some(has(event)), event).toBe(true);
  });

  test("replay under today's code", async () => {
    expect(await failuresOf(await workflowBundle(), histories)).toEqual([]);
  });

  test('do not replay under code that takes another step', async () => {
    const changed = (await workflowBundle()).replaceAll('.markBest({', '.markWorst({');
    const evolving = histories.filter((each) => typeOf(each) === 'evolve');
    expect(await failuresOf(changed, evolving)).toContainEqual(expect.stringContaining('Determinism'));
  });
});

/** The keys that a config has whatever its file says. */
const keysOf = (value, path = '') =>
  value?.constructor === Object
    ? Object.entries(value).flatMap(([key, inner]) => keysOf(inner, `${path}${key}.`))
    : [path.slice(0, -1)];

test.each(moments)('the store of $name opens whole', async ({ store: files, records }) => {
  const store = folderStore(folder(files));
  const defaults = keysOf((await loadConfig(folder(), undefined, [])).config);
  expect((await listRuns(store)).map(({ id }) => id).sort()).toEqual(records.map(({ id }) => id).sort());
  for (const expected of records) {
    const record = await readRecord(store, expected.id);
    expect(RunRecord.parse(record)).toMatchObject({ ...expected, formatVersion: FORMAT_VERSION });
    await writeReports(store, record);
    expect(String(await store.get(recordKeys(record.id).html))).toContain(record.id);
    if (!record.startCommit) continue;

    // An open run goes on with its stored config, so a new key needs its default there too.
    const { config, repository } = await readContext(store, record.id);
    for (const key of defaults) expect(config).toHaveProperty(key);
    if (record.workflow === 'proposal')
      expect(Proposal.parse((await pendingFile(store, repository.project).read()).get(record.id)).id).toBe(record.id);
  }
});

test('a record of a later format is refused, and gc leaves it alone', async () => {
  const { store, records } = moments.find(({ name }) => name.includes('baseline'));
  const later = Object.entries(store).map(([key, text]) => [
    key,
    text.replace(/"formatVersion": ?\d+/g, '"formatVersion":99'),
  ]);
  const pawl = pawlAt();
  writeFiles(join(pawl.home, 'store'), Object.fromEntries(later));
  for (const args of [['status'], ['report', records[0].id], ['gc', '--older-than', '1s']])
    expect(await pawl.run(args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('format 99') });
  for (const [key, text] of later) expect(pawl.stored(key)).toBe(text);
});
