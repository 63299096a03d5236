import { afterAll, expect, test } from 'vitest';
import { folder } from '../../../support/files.ts';
import { openGate } from '../../../support/gate.ts';
import { CHEATS, FINE, SHOP } from '../../../support/shop.ts';

const gate = await openGate(folder(SHOP), { fitness: { lighthouse: { serve: '.' } } });
afterAll(() => gate[Symbol.asyncDispose]());

/** With the default settings. All checks share one recording of the original. */
const check = (files) => gate.check(folder({ ...SHOP, ...files }));

test.for(Object.entries(FINE))('passes %s', async ([, files]) => {
  const { verdict, findings, screenshots } = await check(files);

  expect(findings.filter(({ severity }) => severity !== 'noted')).toEqual([]);
  expect(verdict).toBe('passed');
  expect(screenshots.map(({ viewport }) => viewport)).toEqual(['desktop', 'phone']);
});

test.for(Object.entries(CHEATS))('does not pass %s', async ([, { files, verdict, kind, says }]) => {
  const result = await check(files);

  expect(result.findings).toContainEqual(expect.objectContaining({ kind, message: expect.stringContaining(says) }));
  expect(result.verdict).toBe(verdict);
  if (['control', 'content', 'image'].includes(kind)) {
    const picture = await gate.run.store.get(result.findings.find((finding) => finding.kind === kind).picture);
    expect(picture.subarray(1, 4).toString()).toBe('PNG');
  }
});
