// A scripted drafter, not a model. It ignores its prompt and makes one of three canned changes.
import { readFileSync, writeFileSync } from 'node:fs';

const [summary, code] = {
  careful: ['Strip the marks from all letters', String.raw`.normalize('NFD').replace(/\p{M}/gu, '')`],
  hasty: ['Replace the letter in the test', `.replaceAll('é', 'e')`],
  broken: ['Start on it', '.normalize('],
}[process.argv[2]];

writeFileSync('src/slug.js', readFileSync('src/slug.js', 'utf8').replace('.toLowerCase()', `$&${code}`));
console.log(summary);
