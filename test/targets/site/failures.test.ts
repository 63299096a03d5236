import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { carryOut } from '../../../candidates/measure/sampling.ts';
import { take } from '../../../domain/measurement/samples.ts';
import { hostSite } from '../../../targets/site/host/index.ts';
import { statusFailure } from '../../../targets/site/lighthouse/failures.ts';
import { maskReading } from '../../../targets/site/lighthouse/masks.ts';
import { checkoutOf, runWith } from './support.ts';

test("a server that fails to start gives its error and its whole log, without the project's secrets", async () => {
  const secret = 'dummy-0123456789abcdef';
  const start = `echo first ${secret}; seq 3000; echo 'Error: no database' >&2; seq 3000; exit 3`;
  const { message } = await hostSite(runWith({ start }, { secrets: [secret] }), checkoutOf({})).catch((error) => error);
  expect(message).toMatch(/^The server exited with status 3.*\nError: no database\n/s);
  expect(readFileSync(/\nThe whole log: (.*)$/.exec(message)[1], 'utf8')).toMatch(/\nfirst \*\*\*\n1\n.*\n3000\n$/s);
});

test("all that comes from a page is masked, a control's id too, and none of Lighthouse's own words", () => {
  const audit = { id: 'secret', page: 'secret', category: 'secret', items: [{ snippet: 'secret' }] };
  const reading = { warnings: ['secret'], audits: [audit], controls: [{ use: 'secret', id: 'secret', tag: 'secret' }] };
  expect(maskReading(reading, () => '***')).toEqual({
    warnings: ['***'],
    audits: [{ ...audit, items: [{ snippet: '***' }] }],
    controls: [{ use: 'secret', id: '***', tag: '***' }],
  });
});

test.each([
  ['a page that is not there is asked for once', [404, 200], 1],
  ['one whose server fails gets another try', [503, 200, 200], 3],
  ['and so does one that was there before', [200, 404, 200], 3],
])('%s', async (_name, statuses, wanted) => {
  let asked = 0;
  async function sample() {
    const status = statuses[asked++];
    return status === 200 ? { ms: 1 } : Promise.reject(statusFailure('/', status));
  }
  const target = { sources: () => ['/'], open: async () => ({ sample, async [Symbol.asyncDispose]() {} }) };
  const builds = { after: { commit: 'candidate' } };
  const { signal } = new AbortController();
  const sampling = { run: runWith({ serve: '.' }), signal, targets: [target], builds, throttling: {} };
  await carryOut(sampling, 'samples.json', {}, function* () {
    for (const _ of [1, 2]) yield* take([], { side: 'after', source: '/', depth: 'fast', stage: 'screen' });
  }).catch((error) => expect(error.message).toContain('answers 404'));
  expect(asked).toBe(wanted);
});
