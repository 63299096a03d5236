/** Comment-only candidates on a real site, in a real browser. `--candidates N` sets how many. */
import { parseArgs } from 'node:util';
import { comment, evolveWith, SITE } from './support/edits.ts';

const { values } = parseArgs({ options: { candidates: { type: 'string', default: '20' } } });
const { candidates } = await evolveWith(
  Array.from({ length: Number(values.candidates) }, (_, index) => comment(index)),
);

const kept = candidates.filter(({ verdict }) => verdict !== 'discarded').length;
const mean = (key: 'samples' | 'seconds') =>
  (candidates.reduce((sum, { comparison }) => sum + (comparison?.[key] ?? 0), 0) / candidates.length).toFixed(1);

console.log(`| Measure | Target | Result |
|---|---|---|
| ${candidates.length} comment-only candidates on ${SITE} | none kept | ${kept} kept; ${mean('samples')} samples and ${mean('seconds')} s each |`);
