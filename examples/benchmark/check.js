import assert from 'node:assert/strict';
import { topWords } from './src/words.js';

assert.deepEqual(topWords('', 3), []);
assert.deepEqual(topWords('To be, or not to be', 3), [
  ['be', 2],
  ['to', 2],
  ['not', 1],
]);
