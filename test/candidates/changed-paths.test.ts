import { expect, test } from 'vitest';
import { worker } from '../platform/checkouts/support.ts';
import { repository } from '../support/pawl.ts';

test('a gate can ask in which files a matching line has changed', async () => {
  const files = { 'same.js': 'log(1)\n', 'less.js': 'log(2)\n', '.gitattributes': 'more.js -diff\n' };
  const { run, draft } = await (await worker()).begin(repository(files, {}));
  const { base, commit } = await draft('echo other >> same.js; echo > less.js; echo "log(3)" > more.js');
  expect(await run.changedPaths(base, commit)).toEqual(['less.js', 'more.js', 'same.js']);
  expect(await run.changedPaths(base, commit, 'log[(][0-9]+')).toEqual(['less.js', 'more.js']);
});
