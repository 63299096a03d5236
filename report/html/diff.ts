import { UNPRINTABLE } from '../../domain/text.ts';
import { html } from './markup.ts';

/** Characters that would hide or reorder code are spelt out, since a reviewer must see that they are there. */
export const spelt = (code: string) =>
  code
    .replace(/\r$/gm, '')
    .replace(UNPRINTABLE, (character) => `⟨U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`);

/** Lines of one kind make one element: a report may hold a thousand diffs. */
const BLOCKS = /(?:^\+.*\n)+|(?:^-.*\n)+|^@.*\n|(?:^[^-+@\n].*\n)+/gm;

function block(lines: string) {
  if (lines.startsWith('+')) return html`<ins>${lines}</ins>`;
  if (lines.startsWith('-')) return html`<del>${lines}</del>`;
  return lines.startsWith('@') ? html`<i>${lines}</i>` : html`<span>${lines}</span>`;
}

const NOTES = /^(new file|deleted file|Binary files|old mode)/gm;
const NOTE_WORDS: Record<string, string> = {
  'new file': 'new',
  'deleted file': 'deleted',
  'Binary files': 'binary',
  'old mode': 'mode changed',
};

function file(text: string) {
  const [head = '', ...hunks] = text.split(/^(?=@@ )/m);
  // Patches are made without renames, so the line names one path twice.
  const names = head.slice(0, head.indexOf('\n'));
  const path = names.slice(0, Math.floor(names.length / 2)).replace(/^("?)a\//, '$1');
  const notes = (head.match(NOTES) ?? []).map((note) => NOTE_WORDS[note]);
  const blocks = hunks.join('').match(BLOCKS);
  return html`<figure class="code"><figcaption>${path} <span>${notes.join(', ')}</span></figcaption>${
    blocks && html`<pre>${blocks.map(block)}</pre>`
  }</figure>`;
}

/** A patch of git's, a file at a time. It may be cut off anywhere. */
export function diff(patch: string) {
  // A regular expression would take these two for line ends, and git does not.
  const files = `${spelt(patch).replace(/[\u2028\u2029]/g, '↵')}\n`.split(/^diff --git /m).slice(1);
  return files.length > 0 && html`<div class="files">${files.map(file)}</div>`;
}
