import type { BehaviourResult } from '../../domain/behaviour.ts';
import type { View } from './evidence.ts';
import { badge, html, list } from './markup.ts';

/** Embedded where the page has it, and else a link. */
function picture({ pictures, link }: View, key: string, alt: string) {
  const found = pictures.get(key);
  return html`<a href="${link(key)}">${
    found ? html`<img src="${found.src}" width="${found.width}" height="${found.height}" alt="${alt}">` : alt
  }</a>`;
}

const VERDICTS = {
  passed: 'The site does what it did.',
  broken: 'The site no longer does what it did.',
  unverified: 'Something is gone whose loss nothing could test.',
};

export const behaviourFindings = (view: View, { verdict, findings, compared }: BehaviourResult) =>
  list('notes', [
    html`${badge(verdict)}<p>${compared ?? VERDICTS[verdict]}</p>`,
    ...findings.map(
      ({ severity, page, message, picture: key }) =>
        html`${badge(severity)}<div><p><code>${page}</code> ${message}</p>${key && picture(view, key, `${page}, before and after`)}</div>`,
    ),
  ]);

export function screenshots(view: View, { screenshots: pairs }: BehaviourResult) {
  const side = (key: string, when: string, what: string) =>
    html`<figure>${picture(view, key, `${what}, ${when.toLowerCase()}`)}<figcaption><b>${when}</b> ${what}</figcaption></figure>`;
  return (
    pairs.length > 0 &&
    html`<div class="shots">${pairs.map(({ page, viewport, before, after }) => {
      const { width = 1, height = 0 } = view.pictures.get(before) ?? {};
      const what = `${page} on ${viewport}`;
      return html`<div class="${width > height ? 'wide' : 'tall'}">${side(before, 'Before', what)}${side(after, 'After', what)}</div>`;
    })}</div>`
  );
}
