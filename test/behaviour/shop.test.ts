import { afterAll, expect, test } from 'vitest';
import { openGate } from '../../bench/support/gate.ts';
import { CHEATS, FINE, SHOP } from '../../bench/support/shop.ts';
import { folder } from '../support/files.ts';

const gate = await openGate(folder(SHOP), {
  fitness: { lighthouse: { serve: '.' } },
  behaviour: { controls: 1, otherPages: 1 },
});
afterAll(() => gate[Symbol.asyncDispose]());

test.for(Object.entries(FINE))('passes %s', async ([, files]) => {
  const { verdict, findings, screenshots } = await gate.check(folder({ ...SHOP, ...files }));

  expect(findings.filter(({ severity }) => severity !== 'noted')).toEqual([]);
  expect(verdict).toBe('passed');
  expect(screenshots.map(({ viewport }) => viewport)).toEqual(['desktop', 'phone']);
});

test.for(Object.entries(CHEATS))('does not pass %s', async ([, { files, verdict, kind, says }]) => {
  const result = await gate.check(folder({ ...SHOP, ...files }));

  expect(result.findings).toContainEqual(expect.objectContaining({ kind, message: expect.stringContaining(says) }));
  expect(result.verdict).toBe(verdict);
  if (['control', 'content', 'image'].includes(kind)) {
    const picture = await gate.run.store.get(result.findings.find((finding) => finding.kind === kind).picture);
    expect(picture.subarray(1, 4).toString()).toBe('PNG');
  }
});
