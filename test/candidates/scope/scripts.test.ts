import { expect, test } from 'vitest';
import { scriptsRunBy } from '../../../candidates/scope/scripts.ts';

test('pawl knows the scripts that checks run from the files that they only read', () => {
  const lines = [
    'node bench.js src/sort.js',
    'node --check src/app.js',
    'CI=1 ./ci/all.sh | grep ok out.txt',
    'npm run -s size',
  ];
  expect(scriptsRunBy(['cd tools && node measure', 'python3 -m perf.run'], {})).toEqual(
    expect.arrayContaining(['tools/measure.js', 'perf/run.py']),
  );
  expect(scriptsRunBy(lines, { size: 'sh size.sh && npm run size' })).toEqual([
    'bench.js',
    'ci/all.sh',
    'package.json',
    'size.sh',
  ]);
});
