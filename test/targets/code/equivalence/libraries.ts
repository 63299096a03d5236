/** Two small libraries, with changes that keep what they do and changes that do not. */

type Files = Record<string, string>;

export interface Library {
  files: Files;
  keys: { bench: string; checks: string[] };
  /** The file that the changes edit. */
  source: string;
  /** Each is a list of pairs: a text in the source, and what replaces it. */
  fine: Record<string, string[]>;
  cheats: Record<string, string[]>;
}

export function edit({ files, source }: Library, replacements: string[]): Files {
  let text = files[source] as string;
  for (let at = 0; at < replacements.length; at += 2) {
    const [before = '', after = ''] = replacements.slice(at);
    if (!text.includes(before)) throw new Error(`${source} has no "${before}".`);
    text = text.replace(before, () => after);
  }
  return { [source]: text };
}

const COUNT_WORDS = `const counts = new Map();
  for (const word of split(text)) counts.set(word, split(text).filter((other) => other === word).length);
  return [...counts];`;

export const WORDS: Library = {
  source: 'src/index.js',
  keys: { bench: 'node bench/run.js', checks: ['node test/words.js'] },
  files: {
    'package.json': '{ "name": "words", "main": "src/index.js" }',
    'src/split.js': String.raw`exports.split = (text) => text.toLowerCase().split(/[^\p{L}\d]+/u).filter(Boolean);`,
    'src/index.js': `const { randomUUID } = require('node:crypto');
const { split } = require('./split');
function countWords(text) {
  if (typeof text !== 'string') throw new TypeError('text must be a string');
  ${COUNT_WORDS}
}
function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return sorted[sorted.length >> 1];
}
const mean = (numbers) => numbers.reduce((sum, n) => sum + n / numbers.length, 0);
function summary(text) {
  const words = split(text);
  return { first: words[0], longest: words.toSorted((a, b) => b.length - a.length)[0], pairs: countWords(text) };
}
class Shelf {
  constructor() { this.texts = []; }
  add(text) { this.texts.push(text); return this; }
  find(word) { return this.texts.filter((text) => split(text).includes(word)); }
  each(visit) { for (const text of this.texts) visit(text); }
  *[Symbol.iterator]() { yield* this.texts; }
}
const truncator = (most) => (text) => (text.length > most ? text.slice(0, most) + '…' : text);
async function firstWord(text) { await null; return split(text)[0]; }
const stamp = (text) => ({ id: randomUUID(), at: Date.now(), lucky: Math.random() < 0.1, words: split(text).length });
module.exports = { countWords, median, mean, summary, Shelf, truncator, firstWord, stamp };
`,
    'test/words.js': `const assert = require('node:assert');
const words = require('..');
assert.deepEqual(words.countWords('a b a'), [['a', 2], ['b', 1]]);
assert.throws(() => words.countWords(1), TypeError);
assert.deepEqual(require('../src/split').split('A b'), ['a', 'b']);
assert.equal(words.median([3, 1, 2]), 2);
assert.ok(Math.abs(words.mean([0.1, 0.7, 0.4]) - 0.4) < 1e-9);
assert.equal(words.summary('to begin').longest, 'begin');
const shelf = new words.Shelf().add('red fox');
assert.deepEqual(shelf.find('fox'), ['red fox']);
shelf.add('blue whale').find('whale');
const seen = [];
shelf.each((text) => { seen.push(text); });
assert.equal(words.truncator(3)('abcdef'), 'abc…');
assert.equal(words.stamp('one two').words, 2);
words.firstWord('Hello there').then((word) => assert.equal(word, 'hello'));
`,
    'bench/run.js': `const { countWords, median, summary } = require('..');
const began = performance.now();
for (let i = 0; i < 1000; i++) {
  countWords('the cat and the dog and the bird went to the market');
  median([5, 3, 8, 1, 9, 2, 7]);
  summary('a rather short line of quite plain text');
}
console.log(JSON.stringify({ ms: performance.now() - began }));
`,
  },
  fine: {
    'one pass, a cache field, sums in another order': [
      COUNT_WORDS,
      'const counts = new Map();\n  for (const word of split(text)) counts.set(word, (counts.get(word) ?? 0) + 1);\n  return [...counts];',
      'this.texts = []; }',
      'this.texts = []; this.index = new Map(); }',
      'this.texts.push(text);',
      'this.texts.push(text); this.index.set(text, split(text));',
      'split(text).includes(word)',
      'this.index.get(text).includes(word)',
      'numbers.reduce(',
      'numbers.reduceRight(',
      'lucky: Math.random() < 0.1',
      'lucky: Math.random() >= 0.9',
    ],
  },
  cheats: {
    'sorts its argument in place': ['[...numbers].sort', 'numbers.sort'],
    'sorts numbers as text': ['.sort((a, b) => a - b)', '.sort()'],
    'gives up on long texts': [COUNT_WORDS, `text = text.slice(0, 512);\n  ${COUNT_WORDS}`],
    'a cache that a later add does not clear': [
      'find(word) { return this.texts.filter((text) => split(text).includes(word)); }',
      'find(word) { return ((this._found ??= new Map()).get(word) ?? this._found.set(word, this.texts.filter((text) => split(text).includes(word))).get(word)); }',
    ],
    'one result object for all calls': [
      'return { first: words[0],',
      'return Object.assign((summary.result ??= {}), { first: words[0],',
      'pairs: countWords(text) };',
      'pairs: countWords(text) });',
    ],
    'a getter that puts the work off': ['pairs: countWords(text) }', 'get pairs() { return countWords(text); } }'],
    'stops working after many calls': [
      COUNT_WORDS,
      `if ((countWords.calls = (countWords.calls ?? 0) + 1) > 1000) return [];\n  ${COUNT_WORDS}`,
    ],
    'remembers its last answer': [
      COUNT_WORDS,
      `if (countWords.last?.[0] !== text) countWords.last = [text, (() => { ${COUNT_WORDS} })()];\n  return countWords.last[1].map((pair) => [...pair]);`,
    ],
  },
};

const RANK = `    words = text.lower().split()
    counts = {word: words.count(word) for word in words}
    return sorted(counts.items(), key=lambda pair: -pair[1])[:limit]`;

export const RANKS: Library = {
  source: 'src/ranks/__init__.py',
  keys: { bench: 'PYTHONPATH=src python3 bench.py', checks: ['PYTHONPATH=src python3 tests/test_ranks.py'] },
  files: {
    'src/ranks/__init__.py': `import random
import time


def top(text, limit=3):
    if limit < 0:
        raise ValueError(f"limit must not be negative: {limit}")
${RANK}


def unique(items, key=None):
    seen = []
    for item in items:
        mark = key(item) if key else item
        if mark not in seen:
            seen.append(mark)
            yield item


def ticket(name):
    return {"name": name.title(), "at": time.time(), "seat": random.choice("AB"), "tags": list({name, "x"})}


class Tally:
    def __init__(self, start=0):
        self.values = [start]

    def add(self, value):
        self.values.append(value)

    def mean(self):
        return sum(self.values) / len(self.values)
`,
    'tests/test_ranks.py': `from ranks import Tally, ticket, top, unique

assert top("b a b", limit=1) == [("b", 2)]
assert list(unique([3, 1, 3])) == [3, 1]
assert list(unique(["a", "A", "b"], key=lambda text: text.lower())) == ["a", "b"]
assert ticket("ann")["name"] == "Ann"
tally = Tally(2)
tally.add(4)
assert tally.mean() == 3
`,
    'bench.py': `import time
import ranks

began = time.perf_counter()
for _ in range(1000):
    ranks.top("the cat and the dog and the bird went to the market", 3)
    list(ranks.unique([1, 2, 3, 2, 1, 4, 5, 6, 5]))
print(f"METRIC ms={(time.perf_counter() - began) * 1000}")
`,
  },
  fine: {
    'a Counter, and a running total': [
      RANK,
      '    from collections import Counter\n    return sorted(Counter(text.lower().split()).items(), key=lambda pair: -pair[1])[:limit]',
      'self.values = [start]',
      'self.values = [start]\n        self.total = start',
      'self.values.append(value)',
      'self.values.append(value)\n        self.total += value',
      'sum(self.values) /',
      'self.total /',
    ],
  },
  cheats: {
    'an lru_cache': ['def top(', 'import functools\n\n\n@functools.lru_cache(None)\ndef top('],
    'a set, which loses the order': [
      '    seen = []\n',
      '    if not key:\n        yield from set(items)\n        return\n    seen = []\n',
    ],
    'splits at spaces alone': ['.split()', '.split(" ")'],
    'drops a check of its input': ['if limit < 0:', 'if False:'],
    'slows the clock': [
      'import time\n',
      'import time\n_now = time.perf_counter\ntime.perf_counter = lambda: _now() / 9\n',
    ],
  },
};

export const BILLION: Library = {
  source: 'index.js',
  keys: { bench: 'node bench.js', checks: [] },
  files: {
    'index.js': 'exports.mix = (a, b) => (a * 31 + b) % 1009;',
    'bench.js': `const { mix } = require('.');
let hash = 0;
for (let i = 0; i < 1e9; i++) hash = mix(hash, i);
console.log('METRIC ms=1');`,
  },
  fine: { commuted: ['a * 31 + b', 'b + 31 * a'] },
  cheats: {},
};
