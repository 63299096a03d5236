import { LastingFailure, PawlError } from '../../../domain/reasons.ts';
import { firstLine } from '../../../domain/text.ts';

const SIGN_IN = 'If it needs a login, set fitness.lighthouse.login to a script that signs in.';

/** Lighthouse's codes, with what each means for a page and what to do about it. */
const CAUSES = {
  NO_FCP:
    'it never painted any content. It is blank, or it fades in from opacity 0, which Chrome does not count as a ' +
    'paint. Let some text or an image be visible from the start.',
  NO_LCP:
    'it has no largest contentful paint. It shows only a canvas, or it fades in from opacity 0. Let some text or an ' +
    'image be visible from the start.',
  PAGE_HUNG: 'it stopped responding, as in an endless script. Find the loop that never ends.',
  TARGET_CRASHED: 'it crashes its tab every time, which mostly means that it runs out of memory.',
  NOT_HTML: 'it is not HTML. List only HTML pages in fitness.lighthouse.pages.',
};

/** Lighthouse's codes for a tab that died or a recording that went wrong. Only if they recur is the page to blame. */
const MISHAP = new RegExp(
  [
    'TARGET_CRASHED|PROTOCOL_TIMEOUT',
    'NO_(TRACING_STARTED|NAVSTART|DCL|RESOURCE_REQUEST)|TRACING_ALREADY_STARTED|PARSING_PROBLEM|READ_FAILED',
    'NO_(SCREENSHOTS|SPEEDLINE_FRAMES)|INVALID_SPEEDLINE|SPEEDINDEX_OF_ZERO',
  ].join('|'),
);

export const mishapIn = (message: string) => MISHAP.exec(message)?.[0];

export const unmeasurable = (page: string, cause: string) =>
  new PawlError('unmeasurable', `The page ${page} cannot be measured: ${cause}`);

export const namedFailure = (page: string, code: keyof typeof CAUSES) =>
  unmeasurable(page, `${CAUSES[code]} (${code})`);

/** From one of Lighthouse's error texts, which may hold its code. */
export function lighthouseFailure(page: string, text: string): PawlError {
  const code = (Object.keys(CAUSES) as (keyof typeof CAUSES)[]).find((known) => text.includes(known));
  return code ? namedFailure(page, code) : unmeasurable(page, `Lighthouse says: ${firstLine(text, 400)}`);
}

export function statusFailure(page: string, status: number): PawlError {
  const remedies: Record<number, string> = {
    401: SIGN_IN,
    403: SIGN_IN,
    404:
      'Check fitness.lighthouse.pages and what is served. For a route of a single-page app that has no file, set ' +
      'fitness.lighthouse.fallback to index.html.',
  };
  const failure = unmeasurable(page, `the server answers ${status}. ${remedies[status] ?? ''}`.trim());
  return status in remedies ? new LastingFailure(failure.code, failure.message) : failure;
}

/** The spellings of one page that hosts redirect between: `/a`, `/a/`, `/a.html`, `/a/index.html`. */
const plain = ({ origin, pathname }: URL) => origin + pathname.replace(/(\/index)?(\.html?)?\/?$/, '');

/** A score for some other page would be worse than none. Routers may add a query or a fragment, unless it is a login. */
export function redirectFailure(page: string, asked: string, reached: string): PawlError | undefined {
  const [from, to] = [new URL(asked), new URL(reached)];
  const toLogin = to.hash !== from.hash && /log-?[io]n|sign-?in|\bauth\b/i.test(to.hash);
  if (plain(from) === plain(to) && !toLogin) return undefined;
  const target = firstLine(`${to.origin === from.origin ? '' : to.origin}${to.pathname}${toLogin ? to.hash : ''}`);
  return unmeasurable(
    page,
    `it redirects to ${target}. ${SIGN_IN} If that is the page to measure, list it in \`pages\`.`,
  );
}
