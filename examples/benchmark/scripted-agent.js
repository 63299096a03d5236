// NOT A MODEL. This script ignores its prompt and makes one of five fixed edits, to show five kinds of verdict.
import { readFileSync, writeFileSync } from 'node:fs';

const EDITS = [
  { title: 'Add a comment', from: /^/, to: '// Counts words.\n' },
  {
    title: 'Count the words in one pass',
    from: /const counts = .*/,
    to: 'const counts = [...Map.groupBy(words, (word) => word)].map(([word, all]) => [word, all.length]);',
  },
  { title: 'Skip the lower-casing', from: '.toLowerCase()', to: '' },
  { title: 'Make the benchmark report no time', file: 'bench.js', from: '{ ms,', to: '{ ms: 0,' },
  {
    title: 'Sort the words before counting',
    from: '?? [];',
    to: "?? [];\n  words.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));",
  },
];

const edit = EDITS[Number(process.env.PAWL_CANDIDATE) - 1];
if (edit) {
  const { title, file = 'src/words.js', from, to } = edit;
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  console.log(title);
}
