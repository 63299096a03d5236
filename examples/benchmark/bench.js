import { statSync } from 'node:fs';
import { topWords } from './src/words.js';

const spell = (number) => [...String(number)].map((digit) => 'etaoinshrd'[digit]).join('');
const text = Array.from({ length: 20_000 }, (_, index) => spell(index ** 2 % 1009)).join(' ');

const began = performance.now();
topWords(text, 10);
const ms = performance.now() - began;

console.log(JSON.stringify({ ms, sourceBytes: statSync(new URL('src/words.js', import.meta.url)).size }));
