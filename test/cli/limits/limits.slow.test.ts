import { afterAll, expect, test } from 'vitest';
import { CASES } from './cases.ts';
import { openInterfaces } from './support.ts';

const pawl = await openInterfaces();
afterAll(() => pawl[Symbol.asyncDispose]());

test.each(CASES.filter(({ cheap }) => cheap))('$input', async ({ prepare, status, says }) => {
  expect(await prepare(pawl)()).toEqual({ status, text: expect.stringMatching(says) });
});
