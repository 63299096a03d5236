import { afterAll, expect, test } from 'vitest';
import { openGate } from '../../../support/gate.ts';
import { CHEATS, FINE, SHOP } from '../../../support/shop.ts';
import { folder } from '../../../support/files.ts';

const gate = await openGate(folder(SHOP), { fitness: { lighthouse: { serve: '.' } } });
afterAll(() => gate[Symbol.asyncDispose]());

/** All checks share one recording, and each makes only the visits that it needs. */
function check(files, bounds) {
  Object.assign(gate.run.config.behaviour, bounds);
  return gate.check(folder({ ...SHOP, ...files }));
}

test.for(Object.entries(FINE))('passes %s', async ([, files]) => {
  const { verdict, findings, screenshots } = await check(files, { controls: 1, otherPages: 0 });

  expect(findings.filter(({ severity }) => severity !== 'noted')).toEqual([]);
  expect(verdict).toBe('passed');
  expect(screenshots.map(({ viewport }) => viewport)).toEqual(['desktop', 'phone']);
});

test.for(Object.entries(CHEATS))('does not pass %s', async ([, { files, verdict, kind, says }]) => {
  const result = await check(files, { controls: Number(kind === 'control'), otherPages: Number(kind === 'layout') });

  expect(result.findings).toContainEqual(expect.objectContaining({ kind, message: expect.stringContaining(says) }));
  expect(result.verdict).toBe(verdict);
  if (['control', 'content', 'image'].includes(kind)) {
    const picture = await gate.run.store.get(result.findings.find((finding) => finding.kind === kind).picture);
    expect(picture.subarray(1, 4).toString()).toBe('PNG');
  }
});
