import { html as escaping } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import { printable } from '../../domain/text.ts';

export type Html = HtmlEscapedString;
export type Content = Html | string | number | false | null | undefined | Content[];

function clean(content: Content): Content {
  if (Array.isArray(content)) return content.map(clean);
  return typeof content === 'string' ? printable(content) : content;
}

/** Markup in which every string is text. Only what this tag made stays markup. */
export const html = (markup: TemplateStringsArray, ...contents: Content[]) =>
  escaping(markup, ...contents.map(clean)) as Html;

const isThere = (content: Content): boolean => (Array.isArray(content) ? content.some(isThere) : Boolean(content));

/** A heading and its content, or nothing if there is none. */
export const section = (title: string, ...contents: Content[]) =>
  isThere(contents) && html`<section><h2>${title}</h2>${contents}</section>`;

export const labelled = (label: string, content: Content) =>
  isThere(content) && html`<div><p class="label">${label}</p>${content}</div>`;

export const folded = (summary: Content, content: Content) =>
  html`<details class="fold"><summary>${summary}</summary>${content}</details>`;

export const list = (kind: string, items: Content[]) =>
  isThere(items) && html`<ul class="${kind}">${items.filter(isThere).map((item) => html`<li>${item}</li>`)}</ul>`;

/** Short facts in one line. */
export const facts = (...items: Content[]) => list('facts', items);

const TONES = {
  good: 'kept improved succeeded accepted accept approved applied published passed clean measured',
  ask: 'escalated waiting proposed unverified doubtful paused',
  warn: 'dropped fallback retry exhausted gate-failed ignored incomplete',
  bad: 'failed regressed rejected reject broken expired',
};

const TONE_OF = new Map(Object.entries(TONES).flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone])));

export const toneOf = (word: string) => TONE_OF.get(word) ?? 'plain';

export const badge = (word: string, text = word) => html`<span class="badge ${toneOf(word)}">${text}</span>`;

/** A text of several lines, such as a build's output, keeps its shape. */
export const prose = (text: string) =>
  text.includes('\n') ? html`<pre class="output">${text}</pre>` : html`<p>${text}</p>`;

export const capitalised = (text: string) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
