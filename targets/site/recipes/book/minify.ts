import { posix } from 'node:path';
import { type TransformOptions, transform } from 'esbuild';
import { attribute, has, onEachPage, type Page, repointPreloads } from '../site/page.ts';
import { isClassic, lex } from '../site/scripts.ts';
import type { Site, Source } from '../site/site.ts';
import { parseCss, stylesheetLinks } from '../site/styles.ts';
import { lineEndingOf } from '../site/text.ts';
import { sibling, siblingReference } from '../site/urls.ts';
import type { Recipe } from './recipe.ts';

/** A copy has to be made again after each edit of its source, which a smaller saving does not repay. */
const LEAST_SAVING = 4096;
const MOST_SHARE = 0.9;

const LEGAL = /^!|@preserve|copyright|licen[cs]e|\(c\) *\d|©/i;

/** Every licence notice, marked as one or not. A paragraph that a bundle repeats for each module is kept once. */
function banner(comments: string[], eol: string): string {
  const paragraphs = comments
    .filter((comment) => LEGAL.test(comment))
    .map((comment) => comment.replace(/^!/, '').replace(/^[ \t]*\*? ?|[ \t\r]+$/gm, ''))
    .flatMap((comment) => comment.split(/\n{2,}/))
    .map((paragraph) => paragraph.trim().replaceAll('*/', '* /'))
    .filter(
      (paragraph) => paragraph && (!paragraph.startsWith('@') || LEGAL.test(paragraph) || /@author/.test(paragraph)),
    );
  return paragraphs.length > 0 ? `/*!\n${[...new Set(paragraphs)].join('\n\n')}\n*/\n`.replaceAll('\n', eol) : '';
}

type Plan = (site: Site, source: Source, text: string) => { comments: string[]; options: TransformOptions } | undefined;

const planScript: Plan = (site, { path }, text) => {
  const script = lex(text);
  if (!script) return void site.note(`${path} cannot be parsed`);
  if (script.strings.some((string) => string.includes(posix.basename(path)))) {
    return void site.note(`${path} may look for itself by its name`);
  }
  // Line comments that follow each other are one notice.
  const comments: string[] = [];
  script.comments.forEach(({ type, value, start }, index) => {
    const previous = script.comments[index - 1];
    const continues = type === 'Line' && previous?.type === 'Line' && !text.slice(previous.end, start).trim();
    comments.push(continues ? `${comments.pop()}\n${value}` : value);
  });
  // AngularJS and Prototype read the names of parameters, and some code reads those of its classes.
  const readsNames = /angular\.module\(|\$scope|\$super|constructor\.name/.test(script.bare);
  return { comments, options: { loader: 'js', minifyIdentifiers: !readsNames } };
};

const planSheet: Plan = (_site, _source, text) => {
  const comments: string[] = [];
  parseCss(text).walkComments((comment) => void comments.push(comment.text));
  return { comments, options: { loader: 'css' } };
};

async function minified(site: Site, source: Source, plan: Plan): Promise<Buffer | undefined> {
  const { text, isUnicode, encode } = site.text(source);
  if (!isUnicode) return void site.note(`${source.path} is in a legacy encoding`);
  const planned = plan(site, source, text);
  if (!planned) return undefined;
  // Only white space, comments and local names go: no expression is rewritten, and no branch dropped.
  const result = await transform(text, { ...planned.options, minifyWhitespace: true, legalComments: 'none' }).catch(
    (error: Error) => site.note(`${source.path} cannot be minified: ${error.message}`),
  );
  if (!result) return undefined;
  const copy = banner(planned.comments, lineEndingOf(text)) + result.code.trimEnd();
  return copy.length <= Math.min(text.length - LEAST_SAVING, text.length * MOST_SHARE) ? encode(copy) : undefined;
}

/** The source stays as it is, for people to read and edit; the page loads a copy beside it. */
async function loadMinifiedCopies(page: Page) {
  const scripts = page.all('script').filter(isClassic);
  const files = [
    ...scripts.map((element) => ({ element, name: 'src', ending: '.min.js', plan: planScript })),
    ...stylesheetLinks(page).map((element) => ({ element, name: 'href', ending: '.min.css', plan: planSheet })),
  ];
  for (const { element, name, ending, plan } of files) {
    const source = page.sourceOf(element, name);
    if (!source || has(element, 'integrity') || /\.min\.\w+$/i.test(source.path)) continue;
    const copy = await minified(page.site, source, plan);
    if (!copy || !page.site.create(sibling(source.path, ending), copy)) continue;
    page.set(element, name, siblingReference(attribute(element, name) ?? '', ending));
    repointPreloads(page, source, ending);
  }
}

export const minify: Recipe = {
  name: 'minify',
  title: 'Load minified copies of scripts and stylesheets',
  upkeep: 'After you edit a source, make its .min copy again.',
  audits: ['unminified-javascript', 'unminified-css'],
  steps: [onEachPage(loadMinifiedCopies)],
};
