import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { plain } from '../../report/text.ts';

const markdown = new MarkdownIt({ html: true });

test('plain text is one paragraph that reads as it was written', () => {
  const text = fc.string({ unit: fc.constantFrom(...' -+*_1.)#>`~=[]<&;\\@!a'), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(
      text.filter((each) => each.trim() !== ''),
      (each) => {
        const shown = markdown.utils.escapeHtml(each.replace(/ +/g, ' ').trim());
        expect(markdown.render(plain(each)).replaceAll('\u200b', '')).toBe(`<p>${shown}</p>\n`);
      },
    ),
    { seed: 8, numRuns: 3000, examples: [['- a'], [' + a'], ['12) a'], ['-- -']] },
  );
});

test('once rendered, it calls nobody and closes nothing, and other text is left alone', () => {
  expect(markdown.renderInline(plain('@all fixes #1, !2 and GH-3'))).not.toMatch(/@a|#1|!2|GH-3/);
  expect(plain('-5 ms')).toBe('-5 ms');
  expect(markdown.renderInline(plain('redis@sha256'))).toBe('redis@sha256');
});
