import { hash } from 'node:crypto';
import { raw } from 'hono/html';
import { type Content, html } from './markup.ts';
import { STYLE } from './style.ts';

/** A ratchet wheel. */
const MARK =
  'M12 1v4l7.8-.8L17 7l6 5h-4l.8 7.8L17 17l-5 6v-4l-7.8.8L7 17l-6-5h4l-.8-7.8L7 7zm0 8a3 3 0 100 6 3 3 0 000-6z';
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path fill="#13795b" fill-rule="evenodd" d="${MARK}"/></svg>`;

const allowed = (source: string) => `'sha256-${hash('sha256', source, 'base64')}'`;

interface Page {
  title: string;
  /** Beside pawl's name, at the top. */
  trail: Content;
  body: Content;
  /** pawl's own code. With it the page may also ask its server; without it, it can run and fetch nothing. */
  script?: string;
}

/** A whole page that needs no other file. */
export function page({ title, trail, body, script }: Page): string {
  const policy = [
    "default-src 'none'; base-uri 'none'; form-action 'self'; img-src data:",
    `style-src ${allowed(STYLE)}`,
    ...(script ? [`script-src ${allowed(script)}; connect-src 'self'`] : []),
  ];
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<title>${title} · pawl</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${raw(STYLE)}</style>
</head>
<body>
<header class="top"><span class="brand"><svg viewBox="0 0 24 24" aria-hidden="true"><path d="${MARK}"/></svg>pawl</span>${trail}</header>
<main>${body}</main>
${script && html`<script>${raw(script)}</script>`}
</body>
</html>
`);
}
