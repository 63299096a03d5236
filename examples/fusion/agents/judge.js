// A scripted judge, not a model. It picks the draft that normalizes, wherever that draft stands.
import { readFileSync } from 'node:fs';

const drafts = readFileSync(0, 'utf8')
  .split(/^<draft /m)
  .slice(1);
const winner = process.env.PAWL_LABELS.split(',')[drafts.findIndex((draft) => draft.includes('normalize'))];
console.log(JSON.stringify({ winner, confidence: 'high', reason: 'Scripted: it covers every accent, not one.' }));
