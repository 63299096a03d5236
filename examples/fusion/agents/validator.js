// A scripted validator, not a model. It only looks for one word in the winner's checkout.
import { readFileSync } from 'node:fs';

const ok = readFileSync('src/slug.js', 'utf8').includes('normalize');
console.log(JSON.stringify({ ok, confidence: 'high', reason: 'Scripted: looked for a call of normalize.' }));
