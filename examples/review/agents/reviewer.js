// A scripted reviewer, not a model. It accepts if it finds the text that it is given, and cites that line.
import { readFileSync } from 'node:fs';

const [path, wanted] = ['src/users.js', process.argv[2]];
const lines = readFileSync(path, 'utf8').split('\n');
const found = lines.findIndex((line) => line.includes(wanted));
console.log(
  JSON.stringify({
    verdict: found < 0 ? 'abstain' : 'accept',
    reason: `Scripted: looked for "${wanted}".`,
    evidence: found < 0 ? [] : [{ path, line: found + 1, quote: lines[found] }],
  }),
);
