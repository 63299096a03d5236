import { expect, test } from 'vitest';
import { printable } from '../../domain/text.ts';
import { fenced, plain } from '../../report/text.ts';

test("an agent's text stays text in a terminal and in Markdown", () => {
  expect(printable('a\x1b[2J\x9b\r\u202eb\n')).toBe('a[2Jb\n');
  expect(plain('<img src=x>\n| [a](https://b) @all')).toBe('\\<img src=x\\> \\| \\[a\\](https\\://b) \\@&#8203;all');
  expect(fenced('````\n# out')).toBe('`````\n````\n# out\n`````');
});
